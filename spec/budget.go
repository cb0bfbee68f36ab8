package spec

import (
	"fmt"
	"slices"
	"time"

	"corpus/plugins/hostpb"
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

// Period is a unit of the calendar. A week begins on Monday.
type Period string

// The periods.
const (
	Hour  Period = "hour"
	Day   Period = "day"
	Week  Period = "week"
	Month Period = "month"
)

// Periods returns every period.
func Periods() []Period { return []Period{Hour, Day, Week, Month} }

// Current names the period that is under way.
func (p Period) Current() string {
	if p == Day {
		return "today"
	}
	return "this " + string(p)
}

// Window is a stretch of time that includes its start and not its end, in
// milliseconds since 1970, so that equal windows are equal values.
type Window struct {
	Start int64 `json:"start"`
	End   int64 `json:"end"`
}

// Window returns the period that contains t, in t's zone.
func (p Period) Window(t time.Time) Window {
	year, month, day := t.Date()
	days, months := 1, 0
	switch p {
	case Hour: // Not by the wall clock, which shows one hour twice each autumn.
		start := t.Add(-time.Duration(t.Minute())*time.Minute - time.Duration(t.Second())*time.Second).Truncate(time.Second)
		return Window{start.UnixMilli(), start.Add(time.Hour).UnixMilli()}
	case Week:
		day, days = day-(int(t.Weekday())+6)%7, 7
	case Month:
		day, days, months = 1, 0, 1
	case Day:
	}
	return Window{midnight(year, month, day, t.Location()), midnight(year, month+time.Month(months), day+days, t.Location())}
}

// midnight returns when a day begins, also in a zone whose clocks change just then.
func midnight(year int, month time.Month, day int, zone *time.Location) int64 {
	date := time.Date(year, month, day, 12, 0, 0, 0, time.UTC).Day()
	t := time.Date(year, month, day, 0, 0, 0, 0, zone)
	if t.Day() != date {
		_, t = t.ZoneBounds()
	} else if earlier := t.Add(-time.Hour); earlier.Day() == date {
		t = earlier
	}
	return t.UnixMilli()
}

// Before returns the period that ends where w begins.
func (p Period) Before(w Window, zone *time.Location) Window {
	return p.Window(time.UnixMilli(w.Start - 1).In(zone))
}

// Price is what a model's tokens cost, in dollars for a million.
type Price struct {
	Input  float64 `json:"input"`
	Output float64 `json:"output"`
	// CacheRead and CacheWrite are the input's price unless they are given.
	CacheRead  *float64 `json:"cacheRead,omitempty"`
	CacheWrite *float64 `json:"cacheWrite,omitempty"`
}

// Price returns the host's price for the first of the models that has one, or its default.
func (h Host) Price(models ...string) (Price, bool) {
	for _, model := range append(models, "default") {
		if price, ok := h.Prices[model]; ok {
			return price, true
		}
	}
	return Price{}, false
}

// Notional reports whether a subscription pays, so that nobody is billed the dollars.
func (h Host) Notional() bool { return h.Lane == "subscription" }

// What a host's plugin may report, in [Host.Reports].
const (
	ReportsUSD    = "usd"
	ReportsTokens = "tokens"
	// ReportsLiveUSD and ReportsLiveTokens mean after each model call.
	ReportsLiveUSD    = "live-usd"
	ReportsLiveTokens = "live-tokens"
)

// defaultQuotaShare leaves the operator a fifth of their own subscription.
const defaultQuotaShare = 0.8

// meter notes what the host's plugin reports.
func (h *Host) meter(can *hostpb.Capabilities) {
	h.Reports = []string{}
	add := func(reported, live bool, late, early string) {
		if reported && live {
			h.Reports = append(h.Reports, early)
		} else if reported {
			h.Reports = append(h.Reports, late)
		}
	}
	// The protocol lets a model's dollars come after its tokens, as late as the turn's end.
	add(can.GetCost(), can.GetLiveUsage() && !can.GetModel(), ReportsUSD, ReportsLiveUSD)
	add(can.GetTokens(), can.GetLiveUsage(), ReportsTokens, ReportsLiveTokens)
	if can.GetQuota() && h.QuotaShare == 0 {
		h.QuotaShare = defaultQuotaShare
	}
}

// Sight is how well a limit sees a seat's spend.
type Sight int

// The sights.
const (
	Blind Sight = iota
	ByTurn
	ByCall
)

// Sees returns how well a limit on a measure sees the seat.
func (r Roster) Sees(m Measure, seat Seat) Sight {
	host := r.Hosts[seat.Host]
	sight := func(live, late string) Sight {
		if slices.Contains(host.Reports, live) {
			return ByCall
		} else if slices.Contains(host.Reports, late) {
			return ByTurn
		}
		return Blind
	}
	price, priced := host.Price(seat.Model)
	switch {
	case m == Turns:
		return ByCall
	case m == Tokens:
		return sight(ReportsLiveTokens, ReportsTokens)
	case priced && price.Input+price.Output > 0:
		return max(sight(ReportsLiveUSD, ReportsUSD), sight(ReportsLiveTokens, ReportsTokens))
	}
	return sight(ReportsLiveUSD, ReportsUSD)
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

// Demotion overlays a seat's declared residency. Corpus proposes it; it is never declared.
type Demotion struct {
	Residency Residency `json:"residency"`
	// Own and Org are the last breaches, of its own budget and of the organisation's, that it stepped down for.
	Own Breach `json:"own,omitzero"`
	Org Breach `json:"org,omitzero"`
}

// Breach is one budget passing its demoteAt in one period.
type Breach struct {
	Budget Budget `json:"budget"`
	Window Window `json:"window"`
}

// Lower returns the next rung down, which for the lowest is itself.
func (r Residency) Lower() Residency {
	if r == Resident {
		return OnWake
	}
	return OnDemand
}

// InForce returns a confirmed seat's residency, after any demotion.
func (r Roster) InForce(name string) Residency {
	if demotion, ok := r.Demotions[name]; ok {
		return demotion.Residency
	}
	return r.Seats[name].Residency
}
