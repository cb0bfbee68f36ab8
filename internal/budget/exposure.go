package budget

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"corpus/spec"
)

// Exposure is the most that an organisation can spend in a day. A measure that
// nothing limits is absent.
type Exposure map[spec.Measure]float64

// Daily returns the most of a measure that a budget lets through in one day. A
// week's or a month's limit can all go in one.
func Daily(b spec.Budget, m spec.Measure) float64 {
	limit, ok := b.Limit(m)
	switch {
	case !ok:
		return math.Inf(1)
	case b.Per == spec.Hour:
		return 24 * limit
	}
	return limit
}

// Expose returns a roster's exposure.
func Expose(roster spec.Roster) Exposure {
	exposure := Exposure{}
	for _, m := range spec.Measures() {
		seats := 0.0
		for _, name := range spec.Names(roster.Seats) {
			if seats += Daily(roster.Seats[name].Budget, m); math.IsInf(seats, 1) {
				break
			}
		}
		if most := min(seats, Daily(roster.Org.Budget, m)); !math.IsInf(most, 1) {
			exposure[m] = most
		}
	}
	return exposure
}

// String lists the amounts.
func (e Exposure) String() string {
	var amounts []string
	for _, m := range spec.Measures() {
		if most, ok := e[m]; ok && most == 0 {
			return "nothing"
		} else if ok {
			amounts = append(amounts, Amount(m, most))
		}
	}
	return strings.Join(amounts, ", ")
}

// Caveats says which limits do not see which seats, and which see them late.
func Caveats(roster spec.Roster) (caveats []string) {
	type weakness struct {
		measure spec.Measure
		sight   spec.Sight
	}
	affected := map[weakness][]string{}
	for name, seat := range roster.Seats {
		for _, m := range []spec.Measure{spec.USD, spec.Tokens} {
			_, own := seat.Budget.Limit(m)
			_, org := roster.Org.Budget.Limit(m)
			if sight := roster.Sees(m, seat); sight != spec.ByCall && (own || org) {
				affected[weakness{m, sight}] = append(affected[weakness{m, sight}], name)
			}
		}
	}
	for _, c := range []struct {
		weakness
		format string
	}{
		{weakness{spec.USD, spec.Blind}, "Limits in dollars do not see %s: the host reports no cost and has no prices."},
		{weakness{spec.Tokens, spec.Blind}, "Limits in tokens do not see %s: the host reports none."},
		{weakness{spec.USD, spec.ByTurn}, "Limits in dollars see %s only when a turn ends, so one turn can overshoot them."},
		{weakness{spec.Tokens, spec.ByTurn}, "Limits in tokens see %s only when a turn ends, so one turn can overshoot them."},
	} {
		if names := affected[c.weakness]; len(names) > 0 {
			slices.Sort(names)
			caveats = append(caveats, fmt.Sprintf(c.format, strings.Join(names, ", ")))
		}
	}
	return caveats
}
