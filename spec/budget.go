package spec

import (
	"fmt"
	"slices"
)

// Budget limits what may be spent in each calendar period. A nil limit is none.
type Budget struct {
	USD    *float64 `json:"usd,omitempty"`
	Tokens *float64 `json:"tokens,omitempty"`
	Turns  *float64 `json:"turns,omitempty"`
	Per    Period   `json:"per"`
	// DemoteAt is the share of any limit at which a demotion is proposed.
	DemoteAt float64 `json:"demoteAt"`
}

// defaultBudget applies to an organisation that declares none.
func defaultBudget() Budget {
	return Budget{USD: new(20.0), Tokens: new(20e6), Per: Day, DemoteAt: 0.8}
}

// Measure is something that a budget can limit.
type Measure string

// The measures.
const (
	USD    Measure = "usd"
	Tokens Measure = "tokens"
	Turns  Measure = "turns"
)

// Measures returns every measure.
func Measures() []Measure { return []Measure{USD, Tokens, Turns} }

// Limit returns the budget's limit on a measure, if it has one.
func (b Budget) Limit(m Measure) (float64, bool) {
	limit := b.Turns
	if m == USD {
		limit = b.USD
	}
	if m == Tokens {
		limit = b.Tokens
	}
	if limit == nil {
		return 0, false
	}
	return *limit, true
}

func (r Roster) checkBudgets(problems *Diagnostics) {
	const remedy = "set usd, tokens or turns"
	limited := func(b Budget, sees func(Measure) bool) bool {
		return slices.ContainsFunc(Measures(), func(m Measure) bool { _, has := b.Limit(m); return has && sees(m) })
	}
	all := func(Measure) bool { return true }
	if !limited(r.Org.Budget, all) {
		problems.add(Path{"org", "budget"}, "the budget has no limit", remedy)
		return
	}
	for name, seat := range r.Seats {
		at, sees := Path{"seats", name, "budget"}, func(m Measure) bool { return r.Sees(m, seat) != Blind }
		switch host, known := r.Hosts[seat.Host]; {
		case seat.Budget.Per != "" && !limited(seat.Budget, all):
			problems.add(at, "the budget has no limit", remedy)
		case known && host.Reports != nil && !limited(seat.Budget, sees) && !limited(r.Org.Budget, sees):
			problems.add(at, fmt.Sprintf("no limit can measure this seat, given what host %q reports", seat.Host),
				"limit its turns, or its tokens if the host reports them, or declare the host's prices")
		}
	}
}
