package orderbook

import (
	"fmt"
	"time"

	"corpus/internal/transcript"
	"corpus/spec"
	"corpus/state"
)

// Closing is how an obligation ends.
type Closing struct {
	Status state.ObligationStatus
	// Carrier takes over one that is moved.
	Carrier  string
	Evidence string
	By       string
	At       time.Time
}

// Close is the only way out of an order book. Whether the closer may do so is for the
// caller to say.
func Close(tx *state.Tx, o state.Obligation, c Closing) (state.Obligation, error) {
	if err := StillOpen(o); err != nil {
		return o, err
	}
	if c.Status == state.ObligationMoved {
		if err := CheckCarrier(tx, o.ID, c.Carrier); err != nil {
			return o, err
		}
		o.Carrier = c.Carrier
		// The carrier now stands for what the operator asked for.
		if carrier, ok := tx.Obligation(c.Carrier); ok && o.Protected && !carrier.Protected {
			carrier.Protected = true
			tx.SaveObligation(carrier)
		}
	}
	o.Status, o.Evidence, o.Closer, o.Closed, o.Proposal = c.Status, c.Evidence, c.By, c.At, ""
	tx.SaveObligation(o)
	switch c.Status {
	case state.ObligationDone:
		Completed(tx, o.ID, c.At)
	case state.ObligationCancelled:
		Abandoned(tx, o.ID, c.At)
	default:
	}
	return o, nil
}

// StillOpen returns a refusal to change an obligation that is closed.
func StillOpen(o state.Obligation) error {
	if o.Open() {
		return nil
	}
	return fmt.Errorf("%s was closed as %s by %s, and stays so: add a new obligation for what is still owed", o.ID, o.Status, o.Closer)
}

// CheckCarrier returns a refusal unless the carrier is open and could deliver the obligation.
func CheckCarrier(tx *state.Tx, id, carrier string) error {
	switch end, progress := tx.Progress(carrier); {
	case carrier == id:
		return fmt.Errorf("%s cannot carry itself: name another open obligation or request", id)
	case end != carrier:
		return fmt.Errorf("%s was itself moved to %s, and only what is open can be a carrier", carrier, end)
	case progress != state.Underway:
		return fmt.Errorf("%s is not open, so it will deliver nothing more: name an open obligation or request", carrier)
	}
	return nil
}

// Completed leaves one notice for the owner of each obligation that needs something
// which is now done or has landed, or that needs what was moved to it. A notice waits
// in the inbox and starts no turn. Repeating the call adds none.
func Completed(tx *state.Tx, id string, now time.Time) {
	for complete := []string{id}; len(complete) > 0; complete = complete[1:] {
		for _, o := range tx.Dependents(complete[0]) {
			notify(tx, o.Seat, "needs:"+o.ID+":"+complete[0], now,
				"%s is complete. Your obligation %s needed it, and is still open: %s", complete[0], o.ID, transcript.Fold(o.What))
		}
		for _, o := range tx.CarriedBy(complete[0]) {
			if o.Status == state.ObligationMoved {
				complete = append(complete, o.ID)
			}
		}
	}
}

// Abandoned opens again each obligation that was moved to something which will now
// deliver nothing, so that none vanishes with its carrier. One whose seat has gone
// meanwhile becomes the operator's.
func Abandoned(tx *state.Tx, id string, now time.Time) {
	for _, o := range tx.CarriedBy(id) {
		if o.Status != state.ObligationMoved {
			continue
		}
		if _, sitting := tx.Seat(o.Seat); !sitting {
			o.Seat = spec.Operator
		}
		notify(tx, o.Seat, "", now, "%s is open again, because its carrier %s was cancelled. %s had moved it there: %s", o.ID, id, o.Closer, o.Evidence)
		o.Status, o.Evidence, o.Closer, o.Closed, o.Handed = state.ObligationOpen, "", "", time.Time{}, now
		tx.SaveObligation(o)
		for _, need := range o.Needs {
			if _, progress := tx.Progress(need); progress == state.Complete {
				Completed(tx, need, now)
			}
		}
	}
}

// notify leaves a notice that starts no turn; only one for each key that is not empty.
func notify(tx *state.Tx, seat, key string, now time.Time, format string, args ...any) {
	tx.AddMessage(state.Message{Seat: seat, Sender: spec.System, Cause: state.Notice, Status: state.Posted, Sent: now, Once: key, Text: fmt.Sprintf(format, args...)})
}
