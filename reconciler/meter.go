package reconciler

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"time"

	"corpus/internal/budget"
	"corpus/spec"
	"corpus/state"
)

// charge enters a line in the ledger, for the run that the entry names.
func charge(tx *state.Tx, entry state.Entry) {
	roster := tx.Confirmed().Roster
	run, _ := tx.Run(entry.Run)
	host, declared := roster.Hosts[run.Host], roster.Seats[run.Seat].Model
	entry.Seat, entry.Model, entry.Notional = run.Seat, cmp.Or(entry.Model, run.Model, declared), host.Notional()
	switch price, priced := host.Price(entry.Model, declared); {
	case priced && entry.USD == nil && entry.Tokens() > 0 && tx.Prepaid(entry.Run, entry.Message):
		entry.USD = new(0.0)
	case priced && (entry.USD == nil || *entry.USD == 0): // A program that does not know a model's price says zero.
		entry.USD, entry.Estimated = new(budget.Cost(entry.Usage, price)), true
	case entry.USD != nil && entry.Tokens() == 0: // These are the true dollars of tokens that came earlier.
		entry.USD = new(*entry.USD - tx.SettleEstimates(entry.Run, entry.Message, entry.Unpriced))
	}
	tx.Charge(entry, roster.Org.Location())
}

// countTurn counts a turn that begins, or with -1 takes back one that made no model call.
func countTurn(tx *state.Tx, turn state.Message, turns int64) {
	charge(tx, state.Entry{Run: turn.Run, Message: turn.ID, At: turn.Began, Turns: turns})
}

// Exhausted returns the limit that stops a seat from starting a turn. If several do,
// it is the one that lasts longest.
func (f *Floor) Exhausted(name string) (last budget.Reading, found bool) {
	for _, reading := range f.Books.Covering(f.Roster, name) {
		if reading.Reached(1) && reading.Resets.After(last.Resets) {
			last, found = reading, true
		}
	}
	return last, found
}

// overspent returns a limit that ends even what a seat is doing. The last turn that
// a limit on turns allows is not cut short.
func (f *Floor) overspent(name string) (budget.Reading, bool) {
	for _, reading := range f.Books.Covering(f.Roster, name) {
		if reading.Measure != spec.Turns && reading.Reached(1) {
			return reading, true
		}
	}
	return budget.Reading{}, false
}

// enforceBudgets interrupts the turns of seats that are at a limit, and then ends
// their runs, since a program can spend between turns too.
func (d *decider) enforceBudgets() {
	for name, run := range d.Runs {
		reading, over := d.overspent(name)
		switch turn := d.Turns[name]; {
		case !over:
		case turn.Status == state.Running && turn.Cancel == "":
			d.Decision.Cancel[name] = reading.String()
		case turn.Status != state.Running && run.Stop == "":
			d.Decision.Stop[name] = state.StopBudget
		}
	}
}

// noticeLimits tells the operator, once in each period, of a limit that a seat has reached.
func noticeLimits(tx *state.Tx, name string, now time.Time) {
	f := Floor{Now: now, Roster: tx.Confirmed().Roster}
	f.Books = budget.Open(tx, now, f.Roster)
	if reading, reached := f.Exhausted(name); reached {
		Notify(tx, fmt.Sprint("limit:", reading.Field(), reading.Limit, reading.Resets.Unix()), fmt.Sprintf(
			"%s, so no turn under it starts until %s, unless you confirm a higher budget",
			reading, f.deadline(reading.Resets)), f.Now)
	}
}

// Allowance returns the most that a run may have spent in dollars when a limit stops
// it, counting what it has spent already. It is zero if no limit is in dollars.
func (r *Reconciler) Allowance(ctx context.Context, run state.Run) (float64, error) {
	return state.Read(ctx, r.Store, func(tx *state.Tx) float64 {
		roster, left := tx.Confirmed().Roster, math.Inf(1)
		for _, reading := range budget.Open(tx, r.Now(), roster).Covering(roster, run.Seat) {
			if reading.Measure == spec.USD {
				left = min(left, reading.Limit-reading.Used)
			}
		}
		if limit := tx.Thread(run.Thread).Cap.USD; limit > 0 {
			left = min(left, limit-tx.ThreadSpend(run.Thread).USD)
		}
		if math.IsInf(left, 1) {
			return 0
		}
		const least = 1e-6 // Zero would lift the cap.
		return max(left+tx.RunSpend(run.ID).USD, least)
	})
}

// enforceCap interrupts a turn whose thread has spent all that its place allows. The
// run's own supervisor does this, so the cap holds if whoever set it has gone.
func enforceCap(tx *state.Tx, e state.Event) {
	run, _ := tx.Run(e.Run)
	if limit := tx.Thread(run.Thread).Cap; run.Thread != "" && limit != (state.Spend{}) && tx.ThreadSpend(run.Thread).Reaches(limit) {
		tx.CancelTurn(e.Message, "it reached the budget that it was given")
	}
}
