package verb

import (
	"context"
	"errors"
	"fmt"
	"time"

	"corpus/internal/transcript"
	"corpus/reconciler"
	"corpus/spec"
	"corpus/state"
)

// tendEvery is how often a waiting ask tends, so that it needs no loop, and looks for
// a hold. Each change wakes every ask, and a hundred must not all read the whole floor.
const tendEvery = time.Second

// AskInput is one task.
type AskInput struct {
	To   string `json:"to" jsonschema:"the seat to ask"`
	Text string `json:"text" jsonschema:"the task or question; put long content in your locker and send its path"`
}

// AskOutput is the answer of a turn that succeeded.
type AskOutput struct {
	ID     int64  `json:"id"`
	Answer string `json:"answer"`
}

// Ask gives a seat one task and waits for the answer.
func Ask() Verb[AskInput, AskOutput] {
	return Verb[AskInput, AskOutput]{
		Name: "ask", For: Anyone, run: ask,
		Description: "Give a seat one task or question and wait for its answer.",
	}
}

func ask(ctx context.Context, r *reconciler.Reconciler, c Caller, in AskInput) (AskOutput, error) {
	w := waiter{r: r, caller: c, asked: in.To}
	err := r.Store.Update(ctx, func(tx *state.Tx) (err error) {
		if in.To == spec.Operator {
			return errors.New("the operator may be away: use send, and go on with what you can")
		}
		if err := checkRoute(tx.Confirmed().Roster, c, in.To); err != nil {
			return err
		}
		if c.Is == Operators {
			reconciler.Hasten(tx, in.To)
		}
		f := r.Floor(tx)
		if c.Is == Seats && f.WaitsFor(in.To, c.Name) {
			return fmt.Errorf("%s is waiting for you, so neither would ever finish: put the question in your answer, or use send", in.To)
		}
		if err := w.r.CheckHold(ctx, f, in.To); err != nil {
			return fmt.Errorf("%w; nothing was asked, but send would queue the message", err)
		}
		w.answer.Whole = f.Roster.Seats[c.Name].Receives == "transcript"
		w.message, err = post(tx, f, c, state.Message{Seat: in.To, Text: in.Text, Cause: state.Asked})
		return err
	})
	if err != nil {
		return AskOutput{}, err
	}
	err = r.Await(ctx, state.Work|state.Transcripts, func() (bool, error) { return w.advance(ctx) })
	if ctx.Err() != nil {
		return AskOutput{}, errors.Join(errors.New("interrupted"), r.Interrupt(context.WithoutCancel(ctx), w.message.ID, c.Name+" stopped waiting"))
	}
	answer := w.answer.String()
	if err == nil && w.message.Status != state.Done {
		if err = fmt.Errorf("the turn of %s did not succeed: %s", in.To, w.message.Error); c.Watch == nil && answer+w.lastLog != "" {
			err = fmt.Errorf("%w\nIts last output:\n%s%s", err, answer, w.lastLog)
		}
	}
	return AskOutput{ID: w.message.ID, Answer: answer}, err
}

// waiter follows one message until its turn has ended.
type waiter struct {
	r       *reconciler.Reconciler
	caller  Caller
	asked   string
	message state.Message
	seen    int64
	answer  transcript.Result
	lastLog string
	tended  time.Time
}

// advance takes in what has happened, and reports whether the wait is over.
func (w *waiter) advance(ctx context.Context) (over bool, err error) {
	thorough := time.Since(w.tended) >= tendEvery
	if thorough {
		if w.tended = time.Now(); w.message.Ended.IsZero() {
			err = w.r.Tend(ctx)
		}
	}
	// What Tend could not do for other seats matters only if this message is stuck.
	unsettled := err
	for more := true; more; {
		var events []state.Event
		err = w.r.Store.View(ctx, func(tx *state.Tx) (err error) {
			w.message, _ = tx.Message(w.message.ID)
			events = tx.TurnEvents(w.message.ID, w.seen, transcript.Page)
			over, err = w.judge(ctx, tx, thorough)
			return err
		})
		for _, event := range events {
			w.take(event)
		}
		more = len(events) == transcript.Page
	}
	if err != nil {
		return true, errors.Join(err, unsettled)
	}
	return over, nil
}

func (w *waiter) judge(ctx context.Context, tx *state.Tx, thorough bool) (over bool, err error) {
	switch m := w.message; {
	case m.Status == state.Parked:
		return true, errors.New("this chain of turns has reached its limit, so the question is parked and the operator has been told: finish your turn without the answer")
	case m.Status == state.Posted:
		return true, errors.New("the seat was evicted, and the question has gone to the operator")
	case m.Status == state.Queued && thorough:
		f := w.r.Floor(tx)
		if w.caller.Is == Seats && m.Seat != w.asked && f.WaitsFor(m.Seat, w.caller.Name) {
			return true, fmt.Errorf("%s was evicted, and the question is queued for %s, which cannot answer until you finish your turn", w.asked, m.Seat)
		}
		if f.Down {
			return true, errors.New("corpus has been stopped; the message stays queued")
		}
		if err := w.r.CheckHold(ctx, f, m.Seat); err != nil {
			return true, fmt.Errorf("%w; the message stays queued", err)
		}
		return false, nil
	case m.Ended.IsZero():
		return false, nil
	default:
		run, _ := tx.Run(m.Run)
		return !worthAwaiting(run) || time.Since(m.Ended) > 10*time.Second, nil
	}
}

// worthAwaiting reports whether an ask whose turn has ended stays for the end of the run.
// A command's is gone at once. A model's program that has merely nothing more to do takes
// its time to shut down, which its supervisor sees to and the seat's next run waits for.
func worthAwaiting(run state.Run) bool {
	return run.Stop != "" && run.Ended.IsZero() && (run.Model == "" || run.Stop != state.StopIdle)
}

func (w *waiter) take(e state.Event) {
	if w.seen = e.ID; w.caller.Watch != nil {
		w.caller.Watch(e)
	}
	if w.answer.Take(e); e.Kind == state.EventLog {
		w.lastLog = e.Text
	}
}
