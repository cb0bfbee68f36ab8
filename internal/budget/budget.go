// Package budget compares spend with limits. It does no I/O but to read the store.
package budget

import (
	"fmt"
	"time"

	"corpus/spec"
	"corpus/state"
)

// Books are the totals of the current and the previous period of each sort that a budget uses.
type Books struct {
	Current, Previous map[spec.Period]Page
}

// Page is the totals of one period, by seat and for [state.Everyone].
type Page struct {
	spec.Window
	Spent map[string]state.Spend
}

// Open reads the current totals that the rosters' budgets need.
func Open(tx *state.Tx, now time.Time, rosters ...spec.Roster) Books {
	books, zone := Books{Current: map[spec.Period]Page{}}, rosters[0].Org.Location()
	read := func(period spec.Period) {
		if _, done := books.Current[period]; !done && period != "" {
			window := period.Window(now.In(zone))
			books.Current[period] = Page{window, tx.Spent(window)}
		}
	}
	for _, roster := range rosters {
		read(roster.Org.Budget.Per)
		for name := range roster.Seats {
			read(roster.Seats[name].Budget.Per)
		}
	}
	return books
}

// WithPrevious adds the totals of the periods before the current ones.
func (b Books) WithPrevious(tx *state.Tx, zone *time.Location) Books {
	b.Previous = map[spec.Period]Page{}
	for period, page := range b.Current {
		window := period.Before(page.Window, zone)
		b.Previous[period] = Page{window, tx.Spent(window)}
	}
	return b
}

// Reading is one limit and how much of it is used.
type Reading struct {
	// Seat is whose limit it is, or [state.Everyone].
	Seat    string       `json:"seat,omitempty"`
	Measure spec.Measure `json:"measure"`
	Per     spec.Period  `json:"per"`
	Limit   float64      `json:"limit"`
	Used    float64      `json:"used"`
	Resets  time.Time    `json:"resets"`
}

// Read returns a reading of each of a budget's limits.
func (p Page) Read(seat string, b spec.Budget) (readings []Reading) {
	for _, m := range spec.Measures() {
		if limit, ok := b.Limit(m); ok {
			readings = append(readings, Reading{seat, m, b.Per, limit, p.Spent[seat].Of(m), time.UnixMilli(p.End).UTC()})
		}
	}
	return readings
}

// Passing returns the first reading that has reached a share of its limit.
func (p Page) Passing(seat string, b spec.Budget, share float64) (Reading, bool) {
	for _, reading := range p.Read(seat, b) {
		if reading.Reached(share) {
			return reading, true
		}
	}
	return Reading{}, false
}

// Covering returns the current readings of all the limits that apply to a seat.
func (b Books) Covering(roster spec.Roster, name string) []Reading {
	own, org := roster.Seats[name].Budget, roster.Org.Budget
	return append(b.Current[own.Per].Read(name, own), b.Current[org.Per].Read(state.Everyone, org)...)
}

// Reached reports whether the reading is at a share of its limit, or past it.
func (r Reading) Reached(share float64) bool {
	const rounding = 1e-12 // 0.8 of 3 must not be more than 2.4.
	return r.Used >= r.Limit*share*(1-rounding)
}

// Field names the limit as a roster declares it.
func (r Reading) Field() string {
	if r.Seat == state.Everyone {
		return "org.budget." + string(r.Measure)
	}
	return fmt.Sprintf("seats.%s.budget.%s", r.Seat, r.Measure)
}

// String says how much of which limit is used.
func (r Reading) String() string {
	return fmt.Sprintf("%s is at %s of %s %s", r.Field(), Amount(r.Measure, r.Used), Amount(r.Measure, r.Limit), r.Per.Current())
}

// Cost returns what usage costs at a price.
func Cost(u state.Usage, price spec.Price) float64 {
	or := func(given *float64) float64 {
		if given == nil {
			return price.Input
		}
		return *given
	}
	return (float64(u.Input)*price.Input + float64(u.Output)*price.Output +
		float64(u.CacheRead)*or(price.CacheRead) + float64(u.CacheWrite)*or(price.CacheWrite)) / 1e6
}
