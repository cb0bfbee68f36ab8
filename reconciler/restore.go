package reconciler

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"time"

	"corpus/internal/proc"
	"corpus/internal/project"
	"corpus/internal/site"
	"corpus/spec"
	"corpus/state"
)

// Restored is what [Restore] did.
type Restored struct {
	Rows int
	// Damaged is the folder that a damaged store was moved to, if one was. The loop has then been stopped.
	Damaged string
}

// Restore puts a backup in place of a clone's organisation, or into its store if that is
// empty. It ends every run first. Afterwards the organisation is paused, since the backup
// does not know what has been spent or done since, and no earlier confirmation counts.
func Restore(ctx context.Context, p project.Project, file string) (done Restored, err error) {
	dir, err := os.MkdirTemp("", "corpus-restore-")
	if err != nil {
		return done, err
	}
	defer os.RemoveAll(dir)
	backup, err := openBackup(ctx, file, dir)
	if err != nil {
		return done, err
	}
	defer func() { err = errors.Join(err, backup.Close()) }()
	at, err := locate(ctx, p)
	if err != nil {
		return done, err
	}
	url, err := at.URL()
	if err == nil && url == "" {
		done.Damaged, err = setAsideDamaged(ctx, p)
	}
	if err != nil {
		return done, err
	}
	err = backup.View(ctx, func(from *state.Tx) error {
		if at.Organisation != "" && at.Organisation != state.Identity.Get(from).ID && len(at.Founders) > 0 {
			return errOtherBackup
		}
		r, err := open(ctx, p, url, func(r *Reconciler) (err error) {
			done.Rows, err = r.restore(ctx, from, at)
			return err
		})
		if err != nil {
			return err
		}
		return r.Close()
	})
	return done, err
}

// openBackup opens a copy of a backup in dir, since opening it may migrate it.
func openBackup(ctx context.Context, file, dir string) (*state.Store, error) {
	if err := copyFile(file, filepath.Join(dir, state.File)); err != nil {
		return nil, err
	}
	backup, used, err := openVerified(ctx, dir)
	switch {
	case errors.Is(err, state.ErrDamaged):
		return nil, fmt.Errorf("%s is not a backup, or is damaged", file)
	case err != nil:
		return nil, fmt.Errorf("%s is not a backup that this corpus can read: %w", file, err)
	case !used:
		return nil, errors.Join(fmt.Errorf("%s is not a backup of an organisation", file), backup.Close())
	}
	return backup, nil
}

// openVerified opens the SQLite store in dir if it is whole, and says whether it holds an organisation.
func openVerified(ctx context.Context, dir string) (store *state.Store, used bool, err error) {
	if store, err = state.Open(ctx, dir); err != nil {
		return nil, false, err
	}
	err = store.View(ctx, func(tx *state.Tx) error {
		used = inUse(tx)
		_, err := tx.Verify()
		return err
	})
	if err != nil {
		return nil, false, errors.Join(err, store.Close())
	}
	return store, used, nil
}

// setAsideDamaged moves the clone's own store to a new folder, which it returns, if the
// store is too damaged to be written over.
func setAsideDamaged(ctx context.Context, p project.Project) (dir string, err error) {
	if store, _, err := openVerified(ctx, p.State()); err == nil {
		return "", store.Close()
	} else if !errors.Is(err, state.ErrDamaged) {
		return "", err
	}
	if _, err := Down(ctx, p); err != nil {
		return "", err
	}
	if dir, err = os.MkdirTemp(p.State(), "damaged-"); err != nil {
		return "", err
	}
	for _, name := range []string{state.File + "-shm", state.File + "-wal", state.File} { // A log must not outlast its file.
		if err := os.Rename(p.State(name), filepath.Join(dir, name)); err != nil && !errors.Is(err, os.ErrNotExist) {
			return "", err
		}
	}
	return dir, nil
}

var (
	errOtherBackup = errors.New("the backup is of another organisation than this one: restore it in a fresh clone")
	errAtWork      = errors.New("a run or a job's step has not ended, so nothing was restored and the organisation is paused: see `corpus status`, and try again")
)

// restorePatience is how long a restore waits for runs and steps to end.
const restorePatience = 30 * time.Second

func (r *Reconciler) restore(ctx context.Context, from *state.Tx, at site.Site) (rows int, err error) {
	identity, live := state.Identity.Get(from), false
	err = r.Store.View(ctx, func(tx *state.Tx) error {
		if live = inUse(tx); live && state.Identity.Get(tx).ID != identity.ID {
			return errOtherBackup
		}
		return nil
	})
	if err = errors.Join(err, r.CheckOperator(ctx)); err == nil && live {
		err = r.halt(ctx)
	} else if err == nil && r.Store.Shared() {
		err = r.checkNoOwn(ctx)
	}
	if err != nil {
		return 0, err
	}
	if at.Clone = cmp.Or(r.Site().Clone, at.Clone); at.Clone == "" {
		at.Clone = rand.Text()
	}
	// The machines and their loops are as they are now, not as they were.
	fleet, loops := state.Machines.Get(from), map[string]proc.ID{}
	rows, err = r.Store.Replace(ctx, from, func(tx *state.Tx) error {
		if now := state.Machines.Get(tx); live || !r.Store.Shared() {
			fleet = now
		}
		for _, machine := range append(spec.Names(fleet.Clones), fleet.Or("")) {
			loops[machine] = state.Loop(machine).Get(tx)
		}
		if atWork(tx, "") {
			return errAtWork
		}
		return nil
	}, func(tx *state.Tx) {
		state.Identity.Set(tx, state.Organisation{ID: identity.ID, Epoch: rand.Text()})
		state.Paused.Set(tx, true)
		if state.Machines.Set(tx, fleet); r.Store.Shared() {
			adopt(tx, at.Clone)
		}
		for machine, loop := range loops {
			state.Loop(machine).Set(tx, loop)
		}
	})
	if err != nil || !r.Store.Shared() {
		return rows, err
	}
	at.Organisation, at.Founders = identity.ID, founders(from)
	return rows, at.Save(r.Project)
}

// halt pauses the organisation, ends its runs on every machine, and waits for them and for its steps.
func (r *Reconciler) halt(ctx context.Context) error {
	if err := r.enter(ctx, false); err != nil {
		return err
	}
	err := r.Store.Write(ctx, func(tx *state.Tx) {
		state.Paused.Set(tx, true)
		for _, run := range tx.LiveRuns() {
			tx.StopRun(run.ID, state.StopOperator)
		}
	})
	if err != nil {
		return err
	}
	patient, cancel := context.WithTimeout(ctx, restorePatience)
	defer cancel()
	err = r.Await(patient, state.Work, func() (bool, error) {
		_ = r.Tend(ctx) // The store may be past tending, which is why it is being restored.
		return state.Read(ctx, r.Store, func(tx *state.Tx) bool { return !atWork(tx, "") })
	})
	if errors.Is(err, context.DeadlineExceeded) {
		return errAtWork
	}
	return err
}

func copyFile(from, to string) error {
	source, err := os.Open(from)
	if err != nil {
		return err
	}
	defer source.Close()
	target, err := os.Create(to)
	if err != nil {
		return err
	}
	_, err = io.Copy(target, source)
	return errors.Join(err, target.Close())
}
