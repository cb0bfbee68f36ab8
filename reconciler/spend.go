package reconciler

import (
	"context"
	"slices"
	"time"

	"corpus/internal/budget"
	"corpus/spec"
	"corpus/state"
)

// SpendReport is spend against the limits, and by day.
type SpendReport struct {
	// Limits are the organisation's and then each seat's, in their current periods.
	Limits []budget.Reading `json:"limits"`
	// Seats is what each seat has spent in the organisation's current period.
	Seats map[string]state.Spend `json:"seats"`
	Per   spec.Period            `json:"per"`
	// Notional lists the seats on a subscription, whose dollars nobody is billed.
	Notional []string   `json:"notional"`
	Days     []DaySpend `json:"days"`
}

// DaySpend is one day in the organisation's zone.
type DaySpend struct {
	Day string `json:"day"`
	state.Spend
	// Entries sum the day's ledger by seat, run and model, if they were asked for.
	Entries []state.Entry `json:"entries,omitempty"`
}

// Spend reports on the last days, oldest first.
func (r *Reconciler) Spend(ctx context.Context, days int, entries bool) (SpendReport, error) {
	return state.Read(ctx, r.Store, func(tx *state.Tx) SpendReport {
		roster, now := tx.Confirmed().Roster, r.Now()
		books, zone, per := budget.Open(tx, now, roster), roster.Org.Location(), roster.Org.Budget.Per
		report := SpendReport{Limits: []budget.Reading{}, Seats: map[string]state.Spend{}, Per: per, Notional: []string{}}
		report.Limits = append(report.Limits, books.Current[per].Read(state.Everyone, roster.Org.Budget)...)
		for name, spent := range books.Current[per].Spent {
			if name != state.Everyone {
				report.Seats[name] = spent
			}
		}
		for _, name := range spec.Names(roster.Seats) {
			seat := roster.Seats[name]
			report.Limits = append(report.Limits, books.Current[seat.Budget.Per].Read(name, seat.Budget)...)
			if roster.Hosts[seat.Host].Notional() {
				report.Notional = append(report.Notional, name)
			}
		}
		for window := spec.Day.Window(now.In(zone)); len(report.Days) < days; window = spec.Day.Before(window, zone) {
			day := DaySpend{Day: time.UnixMilli(window.Start).In(zone).Format(time.DateOnly), Spend: tx.Spent(window)[state.Everyone]}
			if entries {
				day.Entries = tx.Entries(window)
			}
			report.Days = append(report.Days, day)
		}
		slices.Reverse(report.Days)
		return report
	})
}
