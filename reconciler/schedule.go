package reconciler

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"corpus/spec"
	"corpus/state"
)

// Schedule queues a turn for each scheduled seat whose slot has come, and returns
// when the next one will. However many slots were missed, it queues one.
func (r *Reconciler) Schedule(ctx context.Context) (next time.Time, err error) {
	err = r.Store.Update(ctx, func(tx *state.Tx) error {
		f := r.Floor(tx)
		zone := f.Roster.Org.Location()
		for name, seat := range f.Roster.Seats {
			if f.Residency(name) != spec.Scheduled || !f.Here(name) {
				continue
			}
			last, slack := f.Seats[name].Slot, min(clockSlack, cmp.Or(seat.Every.Std(), clockSlack))
			if last.After(f.Now.Add(slack)) { // The clock has been put back.
				last = f.Now
				tx.SetSlot(name, last)
			}
			if slot := seat.NextSlot(last, zone); !slot.IsZero() && !slot.After(f.Now) {
				if last = f.Now; seat.Every > 0 { // An interval keeps its rhythm.
					last = f.Now.Add(-(f.Now.Sub(slot) % seat.Every.Std()))
				}
				tx.SetSlot(name, last)
				if err := postSlot(tx, name, slot.In(zone), f.Now); err != nil {
					return err
				}
			}
			next = earliest(next, seat.NextSlot(last, zone))
		}
		return nil
	})
	return next, err
}

// clockSlack is how far back the clock may go with a schedule simply waiting for it. A
// shorter interval waits only its own length.
const clockSlack = 24 * time.Hour

func postSlot(tx *state.Tx, name string, slot, now time.Time) error {
	tx.WithdrawQueued(name, state.Schedule, now)
	_, err := Post(tx, state.Message{
		Seat: name, Sender: spec.System, Cause: state.Schedule, Once: fmt.Sprint("slot:", slot.UnixMilli()), Sent: now,
		Text: fmt.Sprintf("This is your scheduled turn for %s. Do your duty.\n", slot.Format("Monday 2 January 2006, 15:04 MST")),
	})
	return err
}
