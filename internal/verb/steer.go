package verb

import (
	"context"
	"fmt"

	"corpus/reconciler"
	"corpus/state"
)

// SeatInput names a seat.
type SeatInput struct {
	Seat string `json:"seat"`
}

// Interrupt ends a seat's running turn, and leaves its run and its queue alone.
func Interrupt() Verb[SeatInput, None] {
	return Verb[SeatInput, None]{
		Name: "interrupt", For: Operators,
		run: func(ctx context.Context, r *reconciler.Reconciler, _ Caller, in SeatInput) (None, error) {
			turns, err := state.Read(ctx, r.Store, (*state.Tx).Turns)
			if err != nil {
				return None{}, err
			}
			if turns[in.Seat].Status != state.Running {
				return None{}, fmt.Errorf("%s is not in a turn", in.Seat)
			}
			return None{}, r.Interrupt(ctx, turns[in.Seat].ID, "the operator interrupted it")
		},
	}
}

// AllowInput names a seat, and the tool that the operator saw denied.
type AllowInput struct {
	Seat string `json:"seat"`
	Tool string `json:"tool"`
}

// Allow gives a seat one more turn, in which it may use the tool that was last denied to it.
func Allow() Verb[AllowInput, None] {
	return Verb[AllowInput, None]{
		Name: "allow", For: Operators,
		run: func(ctx context.Context, r *reconciler.Reconciler, c Caller, in AllowInput) (None, error) {
			err := r.Store.Update(ctx, func(tx *state.Tx) error {
				if seat, _ := tx.Seat(in.Seat); in.Tool == "" || seat.Denied != in.Tool {
					return fmt.Errorf("that is not the tool that was denied to %s in its latest turn, if any was", in.Seat)
				}
				text := fmt.Sprintf("You may use the tool %q in this turn only. Try again what was denied.", in.Tool)
				m, err := post(tx, r.Floor(tx), c, state.Message{Seat: in.Seat, Text: text, Cause: state.Allowance})
				tx.AllowOnce(m.ID, in.Seat, in.Tool)
				tx.SetDenied(in.Seat, "")
				return err
			})
			if err != nil {
				return None{}, err
			}
			return None{}, r.Tend(ctx)
		},
	}
}
