package reconciler

import (
	"fmt"
	"slices"
	"strings"

	"corpus/internal/orderbook"
	"corpus/spec"
	"corpus/state"
)

// The kinds of action on a declared obligation.
const (
	ObligationAdd    Kind = "obligation-add"
	ObligationUpdate Kind = "obligation-update"
	ObligationCancel Kind = "obligation-cancel"
)

// maxHanded is the most obligations that a plan names for one eviction.
const maxHanded = 1000

// Owed is what the planner knows of obligations.
type Owed struct {
	// Closed holds the declared obligations that have been closed.
	Closed map[string]bool
	// Books has the open obligations of each seat that may be evicted, most urgent first.
	Books map[string][]string
}

func observeOwed(tx *state.Tx, want, confirmed spec.Roster) Owed {
	owed := Owed{Closed: map[string]bool{}, Books: map[string][]string{}}
	if len(confirmed.Obligations)+len(want.Obligations) > 0 {
		for _, id := range tx.ClosedDeclarations() {
			owed.Closed[id] = true
		}
	}
	for name := range confirmed.Seats {
		if _, stays := want.Seats[name]; !stays {
			owed.readBook(tx, name)
		}
	}
	return owed
}

func (o Owed) readBook(tx *state.Tx, seat string) {
	for _, obligation := range tx.OrderBook(seat, maxHanded) {
		o.Books[seat] = append(o.Books[seat], obligation.ID)
	}
}

// planObligations leaves a closed obligation alone, whatever becomes of its declaration.
func planObligations(want spec.Roster, have Observed) []Action {
	actions := compare(have, spec.KindObligation, kinds{ObligationAdd, ObligationUpdate, ObligationCancel}, want.Obligations, have.Roster.Obligations)
	actions = slices.DeleteFunc(actions, func(a Action) bool { return a.Kind != ObligationAdd && have.Owed.Closed[a.Target] })
	for i, action := range actions {
		switch {
		case action.Kind == ObligationCancel:
			actions[i].Reason = "it is still open and no longer declared, so it would be closed as cancelled"
		case have.Owed.Closed[action.Target]:
			actions[i].Reason = "it was cancelled by removing its declaration, which is back, so it would be open again"
		}
	}
	return actions
}

// nameHandovers has each action with an heir say which obligations go to it: all that
// the plan does not give to another seat or cancel.
func nameHandovers(actions []Action, have Observed) {
	const named = 10
	elsewhere := map[string]bool{}
	for _, action := range actions {
		if action.Part.Kind == spec.KindObligation {
			elsewhere[action.Target] = true
		}
	}
	for i, action := range actions {
		if action.Heir == "" || action.leaves() {
			continue
		}
		handed := slices.DeleteFunc(slices.Clone(have.Owed.Books[action.Target]), func(id string) bool { return elsewhere[id] })
		if actions[i].Obligations = handed; len(handed) == 0 {
			continue
		}
		actions[i].Reason += fmt.Sprintf("\n%s takes over its open obligations: %s", action.Heir, strings.Join(handed[:min(len(handed), named)], ", "))
		if len(handed) > named {
			actions[i].Reason += fmt.Sprintf(" and the rest of `corpus obligation list %s`", action.Target)
		}
	}
}

// obligationNeeds orders a declared obligation after its seat and after what it needs.
func (d dependencies) obligationNeeds(part spec.Key, want spec.Roster) {
	declared := want.Obligations[part.Name]
	d.need(part, seatKey(declared.Seat), Spawn)
	for _, id := range declared.Needs {
		d.need(part, spec.Key{Kind: spec.KindObligation, Name: id}, ObligationAdd)
	}
}

// declareObligation makes the store's obligation what was confirmed. One that was
// closed between the plan and now stays closed.
func (e effects) declareObligation(a Action) {
	o, exists := e.tx.Obligation(a.Target)
	if !exists || a.Kind == ObligationAdd && a.Generation > 0 {
		o = state.Obligation{ID: a.Target, Status: state.ObligationOpen, Added: e.now}
	}
	if !o.Open() {
		return
	}
	declared := e.after.Obligations[a.Target]
	if o.Seat != declared.Seat {
		o.Seat, o.Handed = declared.Seat, e.now
	}
	o.What, o.DoneWhen, o.Due, o.Needs = declared.What, declared.DoneWhen, declared.Due, declared.Needs
	o.Deadline, _ = e.after.Org.Deadline(o.Due) // The rules have checked it.
	o.Asker, o.Declared, o.Protected = spec.Operator, true, true
	e.tx.SaveObligation(o)
}

func (e effects) cancelObligation(a Action) {
	o, _ := e.tx.Obligation(a.Target)
	evidence := "its declaration was removed, which the operator confirmed as action " + a.ID
	// It refuses only one that has been closed since the plan, which then stays as it is.
	_, _ = orderbook.Close(e.tx, o, orderbook.Closing{Status: state.ObligationCancelled, Evidence: evidence, By: spec.Operator, At: e.now})
}
