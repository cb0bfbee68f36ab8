package reconciler

import (
	"context"
	"errors"
	"runtime"
	"sync"

	"golang.org/x/sync/errgroup"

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
		var mu sync.Mutex
		var workers errgroup.Group
		workers.SetLimit(runtime.NumCPU())
		for name := range roster.Seats {
			if unsettled[name] || !placement.Here(name) {
				continue
			}
			workers.Go(func() error {
				repair, failed := desk.Of(r.Project, roster.Org, name).Ensure(charters.Render(name))
				mu.Lock()
				defer mu.Unlock()
				if err = errors.Join(err, failed); repair != desk.Intact {
					repairs[name] = repair
				}
				return nil
			})
		}
		_ = workers.Wait() // One seat's failure does not stop the others; all are in err.
		return errors.Join(err, r.RenderBooks(ctx))
	})
}
