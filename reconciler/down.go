package reconciler

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"syscall"
	"time"

	"corpus/internal/census"
	"corpus/internal/proc"
	"corpus/internal/project"
	"corpus/state"
)

// Halt is what [Down] did.
type Halt struct {
	Runs int
	// Untold says why the store has not heard of it, if it has not.
	Untold error
}

// Down stops a clone's loop, runs and steps, and waits until they have gone. It does so
// even if the store cannot be used, which then hears of it when it is next opened here.
func Down(ctx context.Context, p project.Project) (s Halt, err error) {
	if _, err := locate(ctx, p); err != nil { // The processes may be another folder's.
		return s, err
	}
	r, err := Open(ctx, p)
	if err == nil {
		if err = r.CheckOperator(ctx); err == nil {
			s.Runs, err = r.down(ctx)
		}
		err = errors.Join(err, r.Close())
	}
	if err == nil || errors.Is(err, ErrInsideRun) || ctx.Err() != nil {
		return s, err
	}
	runs, failed := downAlone(ctx, p)
	return Halt{max(s.Runs, runs), err}, failed
}

func (r *Reconciler) down(ctx context.Context) (int, error) {
	loop, running, err := r.Loop(ctx)
	if err != nil {
		return 0, err
	}
	if running {
		terminate(ctx, 5*time.Second, loop)
	}
	var runs map[string]state.Run
	var lingering []proc.ID
	err = r.Store.Write(ctx, func(tx *state.Tx) {
		state.Down(r.Machine).Set(tx, true)
		runs, lingering = r.runsHere(tx), tx.SupervisorsSince(r.Machine, r.Now().Add(-stopPatience))
	})
	if err == nil {
		err = errors.Join(r.awaitStopped(ctx, runs), r.StopSteps(ctx, ""))
	}
	patient, cancel := context.WithTimeout(ctx, stopPatience)
	defer cancel()
	for _, supervisor := range lingering { // Each tends once more after its run has ended.
		err = errors.Join(err, supervisor.Wait(patient))
	}
	return len(runs), err
}

// terminate tells processes to end, and kills those that have not in time.
func terminate(ctx context.Context, patience time.Duration, processes ...proc.ID) {
	for _, process := range processes {
		process.Signal(syscall.SIGTERM)
	}
	patient, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	for _, process := range processes {
		if process.Wait(patient) != nil {
			process.Signal(syscall.SIGKILL)
		}
	}
}

// downNote exists from a down that could not tell the store until the store has been told.
func downNote(p project.Project) string { return p.State("down") }

func notedDown(p project.Project) bool {
	_, err := os.Lstat(downNote(p))
	return err == nil
}

// downAlone finds the processes without the store. The note comes first, so that one which
// is only now starting reads it, and takes no turn.
func downAlone(ctx context.Context, p project.Project) (runs int, err error) {
	entries, err := census.List(p)
	self := ownOrigin()
	if slices.ContainsFunc(entries, func(e census.Entry) bool { return e.Role == census.Supervisor && self.within(e.Task, e.Process) }) {
		return 0, ErrInsideRun
	}
	if failed := os.WriteFile(downNote(p), nil, 0o600); !errors.Is(failed, fs.ErrNotExist) {
		err = errors.Join(err, failed)
	}
	entries, failed := census.List(p)
	var processes []proc.ID
	for _, e := range entries {
		if processes = append(processes, e.Process); e.Role == census.Supervisor && !e.Process.Gone() {
			runs++
		}
	}
	terminate(ctx, stopPatience, processes...)
	for _, e := range entries {
		if e.Role != census.Loop {
			err = errors.Join(err, clearAfter(p, e.Task))
		}
	}
	return runs, errors.Join(err, failed)
}

// tellDown brings the store the news of a down that could not.
func (r *Reconciler) tellDown(ctx context.Context) error {
	if !notedDown(r.Project) {
		return nil
	}
	return r.Locked(ctx, "down", func() error {
		if !notedDown(r.Project) {
			return nil
		}
		var runs map[string]state.Run
		err := r.Store.Write(ctx, func(tx *state.Tx) {
			state.Down(r.Machine).Set(tx, true)
			runs = r.runsHere(tx)
			for _, run := range runs {
				tx.StopRun(run.ID, state.StopOperator)
			}
		})
		if err != nil {
			return fmt.Errorf("record the last `corpus down`: %w", err)
		}
		for _, run := range runs {
			if run.Process.Gone() {
				_ = r.settleRun(ctx, run) // Tending settles it too, and says what fails.
			}
		}
		return os.Remove(downNote(r.Project))
	})
}

// Serve runs the work of a loop, a supervisor or a step so that [Down] can end it without
// the store: the process is listed, and once told to end it does not wait for the store.
func (r *Reconciler) Serve(ctx context.Context, role census.Role, task string, work func() error) error {
	if role == census.Loop {
		census.Forget(r.Project, task)
	}
	leave, err := census.Enter(r.Project, role, task)
	if err != nil {
		return err
	}
	defer leave()
	if notedDown(r.Project) { // It came after the store was opened, and has missed this process.
		return nil
	}
	defer context.AfterFunc(ctx, func() {
		if notedDown(r.Project) {
			r.Store.Sever()
		}
	})()
	if err := work(); !r.Store.Severed() || !errors.Is(err, state.ErrUnreachable) {
		return err
	}
	return nil
}
