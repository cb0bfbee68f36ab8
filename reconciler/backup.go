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

// Backup writes one consistent reading of the store to a new SQLite file, whatever is
// running, and returns the number of rows.
func (r *Reconciler) Backup(ctx context.Context, file string) (rows int, err error) {
	if file, err = filepath.Abs(file); err != nil {
		return 0, err
	}
	if _, err := os.Lstat(file); err == nil {
		return 0, fmt.Errorf("%s exists already: name a new file", file)
	}
	dir, err := os.MkdirTemp(filepath.Dir(file), ".corpus-backup-")
	if err != nil {
		return 0, err
	}
	defer os.RemoveAll(dir)
	if rows, err = r.Store.Backup(ctx, dir); err != nil {
		return 0, err
	}
	made := filepath.Join(dir, state.File)
	if err := os.Chmod(made, 0o600); err != nil {
		return 0, err
	}
	return rows, os.Rename(made, file)
}

// Restore puts a backup in place of a clone's organisation, or into its store if that is
// empty. It ends every run first. Afterwards the organisation is paused, since the backup
// does not know what has been spent or done since, and no earlier confirmation counts.
func Restore(ctx context.Context, p project.Project, file string) (rows int, err error) {
	dir, err := os.MkdirTemp("", "corpus-restore-")
	if err != nil {
		return 0, err
	}
	defer os.RemoveAll(dir)
	if err := copyFile(file, filepath.Join(dir, state.File)); err != nil { // Opening it may migrate it.
		return 0, err
	}
	backup, err := state.Open(ctx, dir)
	if err != nil {
		return 0, fmt.Errorf("%s is not a backup that this corpus can read: %w", file, err)
	}
	defer func() { err = errors.Join(err, backup.Close()) }()
	at, err := locate(ctx, p)
	if err != nil {
		return 0, err
	}
	url, err := at.URL()
	if err != nil {
		return 0, err
	}
	err = backup.View(ctx, func(from *state.Tx) error {
		if _, err := from.Verify(); err != nil || !inUse(from) {
			return errors.Join(fmt.Errorf("%s is not a whole backup of an organisation", file), err)
		}
		if at.Organisation != "" && at.Organisation != state.Identity.Get(from).ID && len(at.Founders) > 0 {
			return errOtherBackup
		}
		r, err := open(ctx, p, url, func(r *Reconciler) (err error) {
			rows, err = r.restore(ctx, from, at)
			return err
		})
		if err != nil {
			return err
		}
		return r.Close()
	})
	return rows, err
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
