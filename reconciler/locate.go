package reconciler

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"corpus/internal/census"
	"corpus/internal/project"
	"corpus/internal/site"
	"corpus/state"
)

// locate returns a clone's site. If the clone is a copy of another folder, it first gives up
// all that is the original's: a process id or a machine's name must have only one owner.
func locate(ctx context.Context, p project.Project) (site.Site, error) {
	if !site.AtHome(p) {
		err := (&Reconciler{Project: p}).Locked(ctx, "home", func() error {
			return site.Rehome(p, func(original site.Original) error { return disown(ctx, p, original) })
		})
		if err != nil {
			return site.Site{}, err
		}
	}
	return site.Load(p)
}

// checkInPlace returns an error if the project has been moved or removed since it was opened.
// Whatever was then written at its old path would make a folder there again.
func (r *Reconciler) checkInPlace() error {
	_, noState := os.Stat(r.Project.State())
	_, noRepository := os.Stat(filepath.Join(r.Project.CommonDir, "HEAD")) // A pass that was under way may have made the other again.
	if errors.Is(errors.Join(noState, noRepository), os.ErrNotExist) || r.Store.Gone() {
		return fmt.Errorf("the project's store has gone from %s", r.Project.State())
	}
	return nil
}

// disown makes a copy a clone of its own. It signals no process.
func disown(ctx context.Context, p project.Project, original site.Original) error {
	at, err := site.Load(p)
	if err == nil && at.Organisation != "" { // It is a guest, until it is given a name.
		at.Clone = rand.Text()
		err = errors.Join(at.Save(p), os.RemoveAll(p.State(unreportedDir)), os.RemoveAll(downNote(p)))
	} else if _, absent := os.Stat(p.State(state.File)); err == nil && absent == nil {
		err = disownStore(ctx, p, original)
	}
	if err != nil {
		return fmt.Errorf("this folder is a copy of %s, and cannot be set apart from it: copy it again after `corpus down` there (%w)", original.Path, err)
	}
	return census.Clear(p)
}

func disownStore(ctx context.Context, p project.Project, original site.Original) error {
	store, err := state.Open(ctx, p.State())
	if err != nil {
		return err
	}
	r := &Reconciler{Project: p, Store: store, Now: time.Now}
	err = store.Write(ctx, func(tx *state.Tx) {
		r.abandon(tx, state.Machines.Get(tx).Or(""), "it belongs to the folder that this one was copied from")
		tx.ForgetProcesses()
		underWay := slices.ContainsFunc(tx.Jobs(false), func(job state.Job) bool { return !job.Phase.Waiting() })
		if original.Remains && (underWay || len(tx.QueueHeads()) > 0) {
			state.Paused.Set(tx, true)
			Notify(tx, "", fmt.Sprintf("this folder is a copy of %s, which has the same work to do, so it is paused: `corpus resume` does that work here too", original.Path), r.Now())
		}
	})
	if errors.Is(err, state.ErrMoved) { // Nothing uses such a store.
		err = nil
	}
	return errors.Join(err, r.Close())
}
