package reconciler

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"strings"

	"corpus/internal/desk"
	"corpus/internal/handoff"
	"corpus/internal/orderbook"
	"corpus/spec"
	"corpus/state"
)

// Retirement is a holder's leaving.
type Retirement struct {
	Seat string
	// Author is the seat or the operator. Run and Turn are the seat's.
	Author, Run string
	Turn        int64
	state.Words
	EmptyChair bool
}

// Retired is what became of a retirement.
type Retired struct {
	state.Handoff
	// Repeat is set if this very retirement had been made already, so nothing changed.
	Repeat bool `json:"repeat,omitempty"`
	// Dropped are the lines of the previous baton that this one no longer mentions.
	Dropped []string `json:"dropped,omitempty"`
	Notices []string `json:"notices,omitempty"`
}

// Retire stores a holder's words and has it leave once its turn is over. After they
// are stored nothing fails: whatever else is wrong is a notice.
func (r *Reconciler) Retire(ctx context.Context, in Retirement) (out Retired, err error) {
	var folders desk.Folders
	err = r.Store.Update(ctx, func(tx *state.Tx) error {
		if err := FindSeat(tx.Confirmed().Roster, in.Seat); err != nil && in.Run == "" {
			return err
		}
		out, folders = r.retire(tx, in), r.folders(tx, in.Seat)
		return nil
	})
	if err != nil {
		return Retired{}, err
	}
	ctx = context.WithoutCancel(ctx)
	filed := fileWords(folders, out.Handoff, in.Words)
	problems, checked := state.Read(ctx, r.Store, func(tx *state.Tx) []orderbook.Problem { return orderbook.Check(tx, in.Seat, r.Now()) })
	out.Notices = append(out.Notices, notices(in.Baton, problems)...)
	for _, err := range []error{filed, checked, r.Tend(ctx)} {
		if err != nil {
			out.Notices = append(out.Notices, "the baton is safe in the store, but: "+err.Error())
		}
	}
	return out, nil
}

func (r *Reconciler) retire(tx *state.Tx, in Retirement) (out Retired) {
	h := state.Handoff{Seat: in.Seat, Holder: tx.LastHolder(in.Seat), Author: in.Author, Turn: in.Turn, At: r.Now()}
	last, hasLast := tx.LastHandoff(in.Seat)
	previous := tx.Words(last.ID)
	// The operator cannot say which holder is meant, so the same words mean the same one.
	same := hasLast && bytes.Equal(previous.Baton, in.Baton) && (len(in.Roll) == 0 || bytes.Equal(previous.Roll, in.Roll))
	if same && (in.Run == "" || last.Holder == h.Holder) {
		return Retired{Handoff: last, Repeat: true, Notices: []string{"this baton was handed over already, so nothing has changed; to retire a later holder, give a new baton"}}
	}
	if same {
		out.Notices = append(out.Notices, "the baton is the same as the one that you were given")
	}
	mentioned := []string{state.Readable(in.Baton)}
	for _, pin := range tx.Pins(in.Seat) {
		mentioned = append(mentioned, pin.Text)
	}
	h.ID = tx.AddHandoff(h, in.Words)
	out.Handoff, out.Dropped = h, handoff.Dropped(state.Readable(previous.Baton), strings.Join(mentioned, "\n"))
	if _, confirmed := tx.Seat(in.Seat); confirmed {
		depart(tx, h, in.EmptyChair)
	}
	if in.Author == spec.Operator && !in.EmptyChair {
		state.Down(r.Machine).Set(tx, false)
	}
	return out
}

func notices(baton []byte, problems []orderbook.Problem) (notices []string) {
	const named = 10
	if len(bytes.TrimSpace(baton)) == 0 {
		notices = append(notices, "the baton is empty")
	} else if len(baton) > handoff.MaxBaton {
		notices = append(notices, fmt.Sprintf("the baton is kept whole, but its %d bytes are over the limit of %d that a briefing shows; the successor is told how to read the rest", len(baton), handoff.MaxBaton))
	}
	for _, p := range problems[:min(len(problems), named)] {
		notices = append(notices, fmt.Sprintf("obligation %s: %s: %s", p.ID, p.Kind, p.Detail))
	}
	if len(problems) > named {
		notices = append(notices, fmt.Sprintf("`corpus obligation check` has %d more", len(problems)-named))
	}
	return notices
}

// fileWords copies a baton and a roll to the locker.
func fileWords(folders desk.Folders, h state.Handoff, words state.Words) error {
	baton, roll := handoff.Files(h)
	err := folders.File(baton, words.Baton)
	if len(words.Roll) > 0 {
		err = errors.Join(err, folders.File(roll, words.Roll))
	}
	return err
}

// AskToRetire asks a seat's holder, ahead of its other messages, to write a baton and retire.
func (r *Reconciler) AskToRetire(ctx context.Context, seat string, emptyChair bool) error {
	err := r.Store.Update(ctx, func(tx *state.Tx) error {
		if err := FindSeat(tx.Confirmed().Roster, seat); err != nil {
			return err
		}
		_, leaving := tx.Departures()[seat]
		if _, held := tx.CurrentHolder(seat); !held || leaving {
			return fmt.Errorf("%s has no holder to ask; to leave word for its next one, give a baton", seat)
		}
		state.Down(r.Machine).Set(tx, false)
		tx.WithdrawQueued(seat, state.Retirement, r.Now())
		why := "The operator asks you to retire."
		if emptyChair {
			why = "The operator asks you to retire and leave the chair empty (--empty-chair)."
		}
		_, err := Post(tx, state.Message{Seat: seat, Sender: spec.System, Cause: state.Retirement, Text: why + howToRetire, Sent: r.Now()})
		return err
	})
	if err != nil {
		return err
	}
	return r.Tend(ctx)
}

const howToRetire = " Write a baton: what is happening now, what comes next, and what a fresh agent could not work out alone. " +
	"Add what stays owed as obligations, and pin what every later holder must know. " +
	"Then call the retire tool, or run `corpus retire --baton FILE`, and end your turn.\n"
