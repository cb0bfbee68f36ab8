package reconciler

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"corpus/spec"
	"corpus/state"
)

// The kinds of action that come from corpus or a seat rather than from the operator's
// edit. Applying one edits the declarations.
const (
	EvictionCandidate Kind = "eviction-candidate"
	SeatProposal      Kind = "seat-proposal"
)

// Suggested reports whether an action of this kind is only a suggestion. It needs a
// confirmation of its own id, and the organisation is in order without it.
func (k Kind) Suggested() bool { return k == EvictionCandidate || k == SeatProposal }

func suggested(a Action) bool { return a.Kind.Suggested() }

// declaredChanges returns a plan without its suggestions.
func declaredChanges(actions []Action) []Action {
	return slices.DeleteFunc(slices.Clone(actions), suggested)
}

// suggest returns the suggestions that go with a plan, with their ids and needs.
func suggest(want spec.Roster, have Observed) (actions []Action) {
	var vacancies []Action
	for _, c := range have.Candidates {
		if seat, declared := want.Seats[c.Seat]; declared && seat.Role != spec.Main {
			action := have.candidate(c, want)
			action.ID = action.id(have.Identity)
			if actions = append(actions, action); action.Blocked == "" {
				vacancies = append(vacancies, action)
			}
		}
	}
	for _, name := range spec.Names(have.SeatProposals) {
		p := have.SeatProposals[name]
		_, declared := want.Seats[name]
		if _, confirmed := have.Roster.Seats[name]; declared || confirmed || p.Declined != "" {
			continue
		}
		action := have.change(SeatProposal, seatKey(name), nil, p.Content).because(fmt.Sprintf("%s proposes it: %s", p.By, p.Draft.Reason))
		action.Raised, action.Blocked = p.At.UnixMilli(), p.Blocked
		action.ID, action.Warnings = action.id(have.Identity), seatWarnings(decodeSeat(p.Content))
		if len(have.Roster.Seats) >= have.Roster.Org.MaxSeats {
			if len(vacancies) == 0 {
				action.Blocked = "the organisation is at its ceiling, so a seat must be evicted first"
			} else {
				i := max(0, slices.IndexFunc(vacancies, func(a Action) bool { return a.Target == p.Replaces }))
				action.Needs = []string{vacancies[i].ID}
			}
		}
		actions = append(actions, action)
	}
	return actions
}

func (have Observed) candidate(c ObservedCandidate, want spec.Roster) Action {
	action := have.change(EvictionCandidate, seatKey(c.Seat), nil, nil)
	action.Heir, action.Raised, action.Blocked = heir(c.Seat, want, have.Roster), c.Raised.UnixMilli(), c.Blocked
	action.Evidence, action.Changes = c.Verdict.Evidence, repointed(c.Seat, action.Heir, have.Roster)
	lines := slices.Concat(c.Verdict.Evidence, []string{c.Verdict.Cost})
	for _, test := range c.Verdict.Unmeasured {
		lines = append(lines, "not measured: "+test)
	}
	action.Reason = strings.Join(lines, ";\n") + ";\nevicting it takes it out of the declarations" + bequest(have.Roster.Seats[c.Seat], action.Heir)
	if c.Generated {
		action.Blocked = fmt.Sprintf("no file declares seats.%s by name: take it out of the list or comprehension that makes it, and confirm the evict that follows", c.Seat)
	}
	return action
}

// repointed lists the lines to a seat that would lead to its heir instead.
func repointed(name, heir string, roster spec.Roster) (changes []state.Change) {
	for _, other := range spec.Names(roster.Seats) {
		seat := roster.Seats[other]
		var after []byte
		if heir != spec.Operator && heir != other {
			after = encode(heir)
		}
		if seat.ReportsTo == name {
			changes = append(changes, state.Change{Field: "seats." + other + ".reportsTo", Before: encode(name), After: after})
		}
		if slices.Contains(seat.Links, name) {
			changes = append(changes, state.Change{Field: "link of " + other, Before: encode(name), After: after})
		}
	}
	return changes
}

// Suggestions returns the actions that are only suggested and not yet confirmed.
func (v *Review) Suggestions() []Action {
	return slices.DeleteFunc(slices.Clone(v.Actions), func(a Action) bool { return a.Confirmed || !suggested(a) })
}

// Pending reports whether the organisation differs from what it should be.
func (v *Review) Pending() bool { return len(declaredChanges(v.Actions)) > 0 }

func decodeSeat(content json.RawMessage) (seat spec.Seat) {
	_ = json.Unmarshal(content, &seat) // Corpus encoded it.
	return seat
}
