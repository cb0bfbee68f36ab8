package reconciler

import (
	"context"
	"errors"
	"maps"
	"time"

	"corpus/internal/desk"
	"corpus/spec"
	"corpus/state"
)

// Pause lets running turns finish and starts no new one, for one seat or, with "", for all.
func (r *Reconciler) Pause(ctx context.Context, seat string) error {
	return r.control(ctx, seat, func(tx *state.Tx) {
		if seat == "" {
			state.Paused.Set(tx, true)
		} else {
			tx.SetPaused(seat, true)
		}
	})
}

// Resume lifts all that only the operator can: a pause, a block after crashes or an
// expired login, and the parking of messages. It acts on one seat or, with "", on all.
func (r *Reconciler) Resume(ctx context.Context, seat string) error {
	return r.control(ctx, seat, func(tx *state.Tx) {
		names := []string{seat}
		if seat == "" {
			state.Paused.Set(tx, false)
			names = spec.Names(tx.Confirmed().Roster.Seats)
		}
		state.Down(r.Machine).Set(tx, false)
		tx.SetPaused(seat, false)
		Retry(tx, names...)
		for _, name := range names {
			tx.Unpark(name)
		}
	})
}

// SignedIn lets a host's seats try again, if they wait because its login had expired.
func (r *Reconciler) SignedIn(ctx context.Context, host string) error {
	return r.control(ctx, "", func(tx *state.Tx) {
		for name, seat := range tx.Confirmed().Roster.Seats {
			if seat.Host == host {
				Retry(tx, name)
			}
		}
	})
}

// Retry lets seats that are blocked by crashes or by an expired login try again.
func Retry(tx *state.Tx, seats ...string) {
	roster, waits := tx.Confirmed().Roster, tx.HostWaits()
	for _, name := range seats {
		tx.ClearFailures(name)
		if wait, ok := waits[roster.Seats[name].Host]; ok && wait.Until.IsZero() {
			tx.EndHostWait(wait.Host)
		}
	}
}

// Hasten lets a seat try now, for an operator who is waiting. Its crashes go on counting
// unless they have blocked it, so that a conversation which never resumes is still given up.
func Hasten(tx *state.Tx, name string) {
	seat, _ := tx.Seat(name)
	if Retry(tx, name); seat.Failures > 0 && seat.Failures < MaxFailures {
		tx.SetFailures(name, seat.Failures, seat.Error, time.Time{})
	}
}

// control makes a change that concerns one seat, or none, and tends.
func (r *Reconciler) control(ctx context.Context, seat string, change func(*state.Tx)) error {
	err := r.Store.Update(ctx, func(tx *state.Tx) error {
		if seat != "" {
			if err := FindSeat(tx.Confirmed().Roster, seat); err != nil {
				return err
			}
		}
		change(tx)
		return nil
	})
	if err != nil {
		return err
	}
	return r.Tend(ctx)
}

// Stop ends a seat's run and waits until it has gone. It reports whether there was one.
func (r *Reconciler) Stop(ctx context.Context, seat string) (bool, error) {
	var run state.Run
	var live bool
	err := r.control(ctx, seat, func(tx *state.Tx) {
		if run, live = tx.LiveRuns()[seat]; live {
			tx.StopRun(run.ID, state.StopOperator)
		}
	})
	if err != nil || !live {
		return false, err
	}
	return true, r.awaitStopped(ctx, map[string]state.Run{seat: run})
}

// Interrupt ends a message early: its turn if that has started, and otherwise its wait.
func (r *Reconciler) Interrupt(ctx context.Context, message int64, why string) error {
	return r.control(ctx, "", func(tx *state.Tx) { interrupt(tx, message, why, r.Now()) })
}

func interrupt(tx *state.Tx, message int64, why string, now time.Time) {
	if m, _ := tx.Message(message); m.Status == state.Running {
		tx.CancelTurn(message, why)
	} else {
		tx.EndMessage(message, state.Withdrawn, why, now)
	}
}

// Enact carries out what has been applied, for a command that should not return
// before: it ends the runs of evicted seats, makes the desks and starts the residents.
func (r *Reconciler) Enact(ctx context.Context) (map[string]desk.Repair, error) {
	if err := r.control(ctx, "", func(tx *state.Tx) { state.Down(r.Machine).Set(tx, false) }); err != nil {
		return nil, err
	}
	runs, err := state.Read(ctx, r.Store, r.runsHere)
	if err != nil {
		return nil, err
	}
	maps.DeleteFunc(runs, func(_ string, run state.Run) bool { return run.Stop == "" })
	if err := r.awaitStopped(ctx, runs); err != nil {
		return nil, err
	}
	repairs, repairErr := r.Repair(ctx)
	_, err = r.TendAll(ctx)
	return repairs, errors.Join(repairErr, err)
}
