package reconciler

import (
	"context"
	"errors"
	"strings"

	"corpus/internal/budget"
	"corpus/internal/transcript"
	"corpus/state"
)

// Overview is what a live view shows of the whole organisation.
type Overview struct {
	Status
	// Limits are the readings of every budget.
	Limits []budget.Reading
	// Doing is the latest sign of each working seat's turn, on one line.
	Doing   map[string]string
	Matters []Matter
	// Review is nil if there is no plan, and Problem then says why.
	Review  *Review
	Problem string
}

// Overview gathers an overview. It changes nothing.
func (r *Reconciler) Overview(ctx context.Context, declarations *Declarations) (o Overview, err error) {
	declared, _ := declarations.Current(ctx)
	if err = declared.Err(); err == nil {
		o.Review, err = r.Review(ctx, declared.Roster)
	}
	if err != nil {
		o.Problem = err.Error()
	}
	spend, spendErr := r.Spend(ctx, 0, false)
	status, statusErr := r.Status(ctx)
	matters, mattersErr := r.Matters(ctx, o.Review)
	o.Status, o.Limits, o.Matters = status, spend.Limits, matters
	o.Doing, err = state.Read(ctx, r.Store, doing)
	return o, errors.Join(spendErr, statusErr, mattersErr, err)
}

func doing(tx *state.Tx) map[string]string {
	const lookBack = 5
	lines := map[string]string{}
	for seat, turn := range tx.Turns() {
		for _, e := range tx.LastSeatEvents(seat, lookBack) {
			said := strings.TrimSpace(e.Text)
			switch {
			case e.Message != turn.ID || said == "":
			case e.Kind == state.EventPrompt:
				lines[seat] = transcript.Fold("from " + e.Name + ": " + said)
			case e.Kind == state.EventToolCall:
				lines[seat] = transcript.Line(e)
			case e.Kind == state.EventText:
				lines[seat] = transcript.Fold(said[strings.LastIndexByte(said, '\n')+1:])
			}
		}
	}
	return lines
}

// eventPage is how many events are read at once. No transaction is open while they are shown.
const eventPage = 100

// CatchUp shows, a page at a time, a seat's events after the one with the given id,
// which it moves on.
func (r *Reconciler) CatchUp(ctx context.Context, seat string, after *int64, show func([]state.Event) error) error {
	for {
		events, err := state.Read(ctx, r.Store, func(tx *state.Tx) []state.Event { return tx.SeatEvents(seat, *after, eventPage) })
		if err != nil || len(events) == 0 {
			return err
		}
		*after = events[len(events)-1].ID
		if err := show(events); err != nil || len(events) < eventPage {
			return err
		}
	}
}

// SeatStatus reports on one seat.
func (r *Reconciler) SeatStatus(ctx context.Context, name string) (report SeatReport, err error) {
	err = r.Store.View(ctx, func(tx *state.Tx) error {
		f := r.Floor(tx)
		report = f.report(name)
		report.Queued = tx.CountWaiting(name, state.Queued)
		return FindSeat(f.Roster, name)
	})
	return report, err
}
