package reconciler

import (
	"context"
	"errors"
	"fmt"
	"syscall"
	"time"

	"corpus/internal/census"
	"corpus/internal/hosts"
	"corpus/internal/proc"
	"corpus/internal/project"
	"corpus/state"
)

// settle deals with what crashes and applied actions have left open. It reports
// whether the floor may have changed.
func (r *Reconciler) settle(ctx context.Context, f *Floor) (changed bool, err error) {
	for _, run := range f.Runs {
		if run.Machine == r.Machine && run.Process.Gone() {
			changed, err = true, errors.Join(err, r.settleRun(ctx, run))
		}
	}
	if len(f.Intents) > 0 {
		changed, err = true, errors.Join(err, r.settleIntents(ctx))
	}
	return changed, err
}

// settleRun ends a run whose process has gone. Its agent's processes go first, so
// that the next run never has company.
func (r *Reconciler) settleRun(ctx context.Context, seen state.Run) error {
	if now, err := r.Run(ctx, seen.ID); err != nil || !now.Ended.IsZero() { // Most often it has just ended well.
		return err
	}
	if seen.Supervised {
		if err := clearAfter(r.Project, seen.ID); err != nil {
			return fmt.Errorf("end what seat %s left: %w", seen.Seat, err)
		}
	}
	if err := r.catchUp(ctx, seen.ID); err != nil {
		return fmt.Errorf("report what seat %s left: %w", seen.Seat, err)
	}
	return r.Store.Write(ctx, func(tx *state.Tx) {
		// A supervisor may have taken over from a launcher that has gone.
		if run, _ := tx.Run(seen.ID); run.Process == seen.Process && run.Supervised == seen.Supervised {
			r.recordLoss(tx, run.ID, "its supervisor was killed")
		}
	})
}

// clearAfter removes all that is left of a run or a step whose own process has gone.
func clearAfter(p project.Project, id string) error {
	if err := (proc.Tree{Mark: hosts.Mark(id)}).Kill(); err != nil {
		return err
	}
	_ = project.RemoveAll(project.RunDir(id)) // It is temporary, and holds no one back.
	census.Forget(p, id)
	return nil
}

// unreportedRoom keeps a loss from taking the number of an event that its machine may yet report.
const unreportedRoom = 1 << 32

// recordLoss reports the end of a run for a supervisor that cannot.
func (r *Reconciler) recordLoss(tx *state.Tx, id, cause string) {
	if run, ok := tx.Run(id); ok && run.Ended.IsZero() {
		record(tx, state.Event{
			Run: id, Seq: tx.LastSeq(id) + unreportedRoom, Seat: run.Seat, At: r.Now(),
			Kind: state.EventExit, Outcome: state.OutcomeFailed, Text: cause,
		})
	}
}

// stopPatience is how long a supervisor has to end its run before it is killed.
const stopPatience = 15 * time.Second

// awaitStopped tends until each of the runs has ended and its supervisor has gone.
func (r *Reconciler) awaitStopped(ctx context.Context, runs map[string]state.Run) error {
	placement, err := state.Read(ctx, r.Store, r.Placement)
	if err != nil {
		return err
	}
	patient, cancel := context.WithTimeout(ctx, stopPatience)
	defer cancel()
	for _, run := range runs {
		if placement.elsewhere(run) || placement.gone() {
			if err := r.awaitElsewhere(ctx, run); err != nil {
				return err
			}
			continue
		}
		for run.Ended.IsZero() {
			unsettled := r.Tend(ctx)
			var err error
			if run, err = r.Run(ctx, run.ID); err != nil {
				return err
			}
			switch {
			case run.Ended.IsZero() && run.Process.Presence() != proc.Present && unsettled != nil:
				return unsettled
			case !run.Supervised && patient.Err() == nil:
				time.Sleep(5 * time.Millisecond) // Its process may still be the launcher's.
			case !run.Supervised:
				return r.Store.Write(ctx, func(tx *state.Tx) { r.recordLoss(tx, run.ID, "it never started") })
			case run.Process.Wait(patient) != nil && ctx.Err() == nil:
				run.Process.Signal(syscall.SIGKILL)
			}
		}
	}
	return nil
}

// awaitElsewhere waits while another machine ends one of its runs.
func (r *Reconciler) awaitElsewhere(ctx context.Context, run state.Run) error {
	deadline := time.Now().Add(stopPatience)
	return r.Await(ctx, state.Work, func() (ended bool, err error) {
		err = r.Store.View(ctx, func(tx *state.Tx) error {
			f := r.Floor(tx)
			switch ended = f.Runs[run.Seat].ID != run.ID; {
			case ended:
			case f.silent(run.Machine):
				return fmt.Errorf("the run of %s has been told to end, but %s", run.Seat, f.silence(run.Machine))
			case time.Now().After(deadline):
				return fmt.Errorf("the run of %s has been told to end, and has not: run `corpus stop %[1]s` on machine %s", run.Seat, run.Machine)
			}
			return nil
		})
		return ended, err
	})
}
