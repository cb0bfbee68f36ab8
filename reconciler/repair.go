package reconciler

import (
	"context"
	"errors"
	"slices"

	"github.com/sourcegraph/conc/iter"

	"corpus/internal/desk"
	"corpus/internal/project"
	"corpus/spec"
	"corpus/state"
)

// Repair makes each confirmed seat's missing folders and renders each charter that
// differs. It returns what it did, by seat.
func (r *Reconciler) Repair(ctx context.Context) (map[string]desk.Repair, error) {
	repairs := map[string]desk.Repair{}
	return repairs, r.Locked(ctx, "apply", func() error {
		var roster spec.Roster
		var placement Placement
		unsettled := map[string]bool{}
		err := r.Store.View(ctx, func(tx *state.Tx) error {
			roster, placement = tx.Confirmed().Roster, r.Placement(tx)
			for _, intent := range intentsOn(tx, r.Machine) {
				unsettled[intent.Target] = true
			}
			return nil
		})
		if err != nil || len(roster.Seats) == 0 || unsettled[""] {
			return err
		}
		if err := project.MakeIgnored(r.Project.Resolve(roster.Org.Dir + "/" + spec.Desks)); err != nil {
			return err
		}
		charters := desk.NewCharters(roster)
		names := slices.DeleteFunc(spec.Names(roster.Seats), func(name string) bool { return unsettled[name] || !placement.Here(name) })
		done, err := iter.MapErr(names, func(name *string) (desk.Repair, error) { // One seat's failure stops no other.
			return desk.Of(r.Project, roster.Org, *name).Ensure(charters.Render(*name))
		})
		for i, repair := range done {
			if repair != desk.Intact {
				repairs[names[i]] = repair
			}
		}
		return errors.Join(err, r.RenderBooks(ctx))
	})
}
