// Package sweep tests whether a seat still earns its place. It only gives evidence:
// the operator decides.
package sweep

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode"

	"corpus/internal/budget"
	"corpus/spec"
)

// Facts are what has been observed of one seat.
type Facts struct {
	Spawned time.Time
	// Handed is when it was last given work, and Recorded when it last left a record.
	Handed, Recorded time.Time
	// LockerError and PathError say why its locker, or its whileExists, could not be looked at.
	LockerError, PathError string
	// PathGone is set if its whileExists does not exist.
	PathGone bool
}

// Verdict is the result of the tests on one seat.
type Verdict struct {
	Seat string `json:"seat"`
	// Evidence holds each test that the seat failed. Any one makes it a candidate.
	Evidence []string `json:"evidence"`
	// Unmeasured holds each test that could not be made. None counts against it.
	Unmeasured []string `json:"unmeasured"`
	// Cost is what keeping it takes.
	Cost string `json:"cost"`
}

// Sweep holds what the tests on all seats share.
type Sweep struct {
	roster spec.Roster
	books  budget.Books
	now    time.Time
	zone   *time.Location
	// holders lists, for each duty, the seats that have it.
	holders map[string][]string
}

// New prepares to test the seats of a confirmed roster.
func New(roster spec.Roster, books budget.Books, now time.Time) Sweep {
	s := Sweep{roster: roster, books: books, now: now, zone: roster.Org.Location(), holders: map[string][]string{}}
	for _, name := range spec.Names(roster.Seats) {
		for _, duty := range duties(roster.Seats[name]) {
			s.holders[duty] = append(s.holders[duty], name)
		}
	}
	return s
}

// Test tests one seat. Main always passes.
func (s Sweep) Test(name string, facts Facts) Verdict {
	v := Verdict{Seat: name, Evidence: []string{}, Unmeasured: []string{}, Cost: s.cost(name)}
	if s.roster.Seats[name].Role != spec.Main {
		s.testUse(&v, facts)
		s.testOverlap(&v)
		s.testBudget(&v)
		s.testReason(&v, facts)
	}
	return v
}

func (s Sweep) day(t time.Time) string { return t.In(s.zone).Format(time.DateOnly) }

func (s Sweep) testUse(v *Verdict, facts Facts) {
	seat, window := s.roster.Seats[v.Seat], s.roster.Org.Sweep.IdleFor
	opened := s.now.Add(-window.Std())
	if facts.Spawned.After(opened) {
		v.Unmeasured = append(v.Unmeasured, fmt.Sprintf("its use, as it was spawned less than %s ago", window))
		return
	}
	if s.roster.InForce(v.Seat) == spec.Scheduled && seat.NextSlot(opened, s.zone).After(s.now) || seat.Every > window {
		v.Unmeasured = append(v.Unmeasured, fmt.Sprintf("its use, as its schedule has longer gaps than %s", window))
		return
	}
	since := func(last time.Time) string {
		if last.Before(facts.Spawned) {
			return "since it was spawned on " + s.day(facts.Spawned)
		}
		return "since " + s.day(last)
	}
	if facts.Handed.Before(opened) {
		v.Evidence = append(v.Evidence, fmt.Sprintf("nothing has been handed to it %s, which is more than %s", since(facts.Handed), window))
	}
	switch {
	case !facts.Recorded.Before(opened):
	case facts.LockerError != "":
		v.Unmeasured = append(v.Unmeasured, "its record: "+facts.LockerError)
	default:
		v.Evidence = append(v.Evidence, "it has left no practice, finding, locker file or landed work "+since(facts.Recorded))
	}
}

// duties returns a seat's duty as a set of sentences, without case or punctuation.
func duties(seat spec.Seat) (set []string) {
	for line := range strings.Lines(strings.NewReplacer(". ", "\n", ";", "\n").Replace(strings.ToLower(seat.Duty))) {
		if words := strings.FieldsFunc(line, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsNumber(r) }); len(words) > 0 {
			set = append(set, strings.Join(words, " "))
		}
	}
	slices.Sort(set)
	return slices.Compact(set)
}

// testOverlap looks for a seat that has all of this one's duties. Of two with the same,
// only one is raised, or confirming both would leave the work to nobody.
func (s Sweep) testOverlap(v *Verdict) {
	own := duties(s.roster.Seats[v.Seat])
	if len(own) == 0 {
		return
	}
	for _, other := range s.holders[own[0]] {
		theirs := duties(s.roster.Seats[other])
		lacks := func(duty string) bool { return !slices.Contains(theirs, duty) }
		stronger := len(theirs) > len(own) || other < v.Seat || s.roster.Seats[other].Role == spec.Main
		if other != v.Seat && stronger && !slices.ContainsFunc(own, lacks) {
			v.Evidence = append(v.Evidence, fmt.Sprintf("all its duties are also those of %s, so it could merge into that seat", other))
			return
		}
	}
}

func (s Sweep) testBudget(v *Verdict) {
	own := s.roster.Seats[v.Seat].Budget
	if s.roster.InForce(v.Seat) != spec.OnDemand {
		return
	}
	if reading, over := s.books.Current[own.Per].Passing(v.Seat, own, 1); over {
		v.Evidence = append(v.Evidence, fmt.Sprintf("it is over budget at the lowest rung: %s", reading))
	} else if reading, over := s.books.Previous[own.Per].Passing(v.Seat, own, 1); over {
		v.Evidence = append(v.Evidence, fmt.Sprintf("it was over budget at the lowest rung: it used all of %s last %s", reading.Field(), reading.Per))
	}
}

func (s Sweep) testReason(v *Verdict, facts Facts) {
	seat := s.roster.Seats[v.Seat]
	if expiry := seat.Expiry(s.zone); !expiry.IsZero() && !s.now.Before(expiry) {
		v.Evidence = append(v.Evidence, "its reason held only until "+seat.Expires)
	}
	if facts.PathGone {
		v.Evidence = append(v.Evidence, fmt.Sprintf("its reason holds only while %s exists, and that has gone", seat.WhileExists))
	} else if facts.PathError != "" {
		v.Unmeasured = append(v.Unmeasured, "its reason: "+facts.PathError)
	}
}

func (s Sweep) cost(name string) string {
	org := s.roster.Org
	per := cmp.Or(s.roster.Seats[name].Budget.Per, org.Budget.Per)
	spent := s.books.Current[per].Spent[name]
	alone := spec.Roster{Org: org, Seats: map[string]spec.Seat{name: s.roster.Seats[name]}}
	return fmt.Sprintf("keeping it takes 1 of %d places and up to %s on any one day; %s it has used %s and %s", org.MaxSeats, budget.Expose(alone), per.Current(),
		budget.Amount(spec.USD, spent.USD), budget.Amount(spec.Tokens, spent.Of(spec.Tokens)))
}
