package lab

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"

	"corpus/internal/transcript"
	"corpus/reconciler"
	"corpus/state"
)

// errand is one turn that a seat takes apart from all else: in a thread of its own,
// with no desk to write and no verbs.
type errand struct {
	// Key names the thread, and Round the turn within it. One that has been sent is not sent again.
	Key   string
	Round int

	Seat, Sender, Text string
	Place              state.Place
	// furnish, if set, makes the place ready. It is not called if the errand has been sent.
	furnish func(*state.Place) error
}

// outcome is an errand's turn once it has ended.
type outcome struct {
	state.Message
	Answer, Model string
}

// bench returns a folder for the errands of one key. Its name does not tell the key.
func (l Lab) bench(key string) (string, error) {
	sum := sha256.Sum256([]byte(key))
	return l.Project.MakeControl("lab", hex.EncodeToString(sum[:8]))
}

// run sends an errand, unless that has been done, and waits until its run has ended.
// If the wait is cut short the turn goes on, and running the errand again picks it up.
func (l Lab) run(ctx context.Context, e errand) (o outcome, err error) {
	if o.ID, err = l.send(ctx, e); err != nil {
		return o, err
	}
	err = l.Await(ctx, state.Work, func() (over bool, err error) {
		unsettled := l.Tend(ctx) // It matters only if this errand is stuck.
		err = l.Store.View(ctx, func(tx *state.Tx) error {
			if o.Message, _ = tx.Message(o.ID); o.Status == state.Queued {
				return l.checkFree(ctx, l.Floor(tx), e.Seat)
			}
			run, ran := tx.Run(o.Run)
			if over = !o.Ended.IsZero() && (!ran || !run.Ended.IsZero()); over {
				o.Answer, o.Model = transcript.Answer(tx, o.ID), run.Model
			}
			return nil
		})
		if err != nil {
			err = errors.Join(err, unsettled)
		}
		return over, err
	})
	if ctx.Err() != nil {
		err = errors.New("interrupted")
	}
	return o, err
}

func (l Lab) send(ctx context.Context, e errand) (id int64, err error) {
	once := fmt.Sprint(e.Key, "#", e.Round)
	err = l.Store.View(ctx, func(tx *state.Tx) error {
		if m, sent := tx.MessageOnce(e.Seat, once); sent {
			id = m.ID
			return nil
		}
		return l.checkFree(ctx, l.Floor(tx), e.Seat)
	})
	if err == nil && id == 0 && e.furnish != nil {
		err = e.furnish(&e.Place)
	}
	if err != nil || id != 0 {
		return id, err
	}
	err = l.Store.Update(ctx, func(tx *state.Tx) error {
		e.Place.Apart = true
		tx.SetThread(e.Key, e.Place)
		m, err := reconciler.Post(tx, state.Message{
			Seat: e.Seat, Sender: e.Sender, Cause: state.Errand, Thread: e.Key, Once: once, Text: e.Text, Sent: l.Now(),
		})
		id = m.ID
		return err
	})
	return id, err
}

// begin lifts an earlier `corpus down`, as any command of the operator's that starts a
// turn does. It is called once for a command, so that a later down stops it.
func (l Lab) begin(ctx context.Context) error {
	return l.Store.Write(ctx, func(tx *state.Tx) { state.Down(l.Machine).Set(tx, false) })
}

// checkFree returns an error if a seat is held back for longer than is worth waiting.
func (l Lab) checkFree(ctx context.Context, f *reconciler.Floor, seat string) error {
	if err := reconciler.FindSeat(f.Roster, seat); err != nil {
		return err
	}
	if !f.Here(seat) {
		return fmt.Errorf("a draft or a trial works in this clone's folders, and %s lives on machine %s: run the command there", seat, f.MachineOf(seat))
	}
	if f.Down {
		return errors.New("corpus has been stopped")
	}
	return l.CheckHold(ctx, f, seat)
}
