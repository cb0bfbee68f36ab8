package reconciler

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"

	"corpus/internal/budget"
	"corpus/internal/confirm"
	"corpus/spec"
	"corpus/state"
)

// The kinds of action that a budget leads to.
const (
	Demote    Kind = "demote"
	Reinstate Kind = "reinstate"
)

func demotionKey(name string) spec.Key { return spec.Key{Kind: spec.KindDemotion, Name: name} }

// ladder plans the steps down and back up. It goes by the budgets as declared, so
// that one plan both raises a budget and reinstates its seat.
type ladder struct {
	want spec.Roster
	have Observed
}

func planDemotions(want spec.Roster, have Observed) (actions []Action) {
	l := ladder{want, have}
	scapegoat, orgReading := l.biggestSpender()
	for _, name := range spec.Names(have.Roster.Seats) {
		if !l.stays(name) {
			continue
		}
		old, demoted := have.Roster.Demotions[name]
		next := old
		reading, breach, breached := l.breach(name, want.Seats[name].Budget)
		switch steps := l.canStep(name); {
		case steps && breached && breach.Window != old.Own.Window:
			next.Own = breach
			if name == scapegoat {
				_, next.Org, _ = l.breach(state.Everyone, want.Org.Budget)
			}
			actions = append(actions, l.demote(name, next, reading, ""))
		case name == scapegoat:
			_, next.Org, _ = l.breach(state.Everyone, want.Org.Budget)
			actions = append(actions, l.demote(name, next, orgReading, ", and this is the biggest spender that can step down"))
		case demoted && !breached:
			actions = append(actions, l.reinstate(name, old)...)
		}
	}
	return actions
}

// stays reports whether a seat keeps its declared residency. Declaring another ends a demotion.
func (l ladder) stays(name string) bool {
	seat, declared := l.want.Seats[name]
	return declared && seat.Residency == l.have.Roster.Seats[name].Residency
}

func (l ladder) canStep(name string) bool { return l.have.Roster.InForce(name) != spec.OnDemand }

func (l ladder) breach(seat string, b spec.Budget) (budget.Reading, spec.Breach, bool) {
	page := l.have.Books.Current[b.Per]
	reading, breached := page.Passing(seat, b, b.DemoteAt)
	return reading, spec.Breach{Budget: b, Window: page.Window}, breached && reading.Used > 0
}

// biggestSpender returns the seat that should step down for the organisation's
// budget, if that is breached and no seat has stepped down for it yet.
func (l ladder) biggestSpender() (biggest string, reading budget.Reading) {
	reading, breach, breached := l.breach(state.Everyone, l.want.Org.Budget)
	if !breached {
		return "", reading
	}
	most := 0.0
	for _, name := range spec.Names(l.have.Roster.Seats) {
		if l.have.Roster.Demotions[name].Org.Window == breach.Window {
			return "", reading
		}
		if spent := l.have.Books.Current[reading.Per].Spent[name].Of(reading.Measure); spent > most && l.stays(name) && l.canStep(name) {
			biggest, most = name, spent
		}
	}
	return biggest, reading
}

func (l ladder) step(kind Kind, name string, to spec.Residency, content json.RawMessage) Action {
	action := l.have.change(kind, demotionKey(name), nil, content)
	action.Changes = []state.Change{{Field: "residency", Before: encode(l.have.Roster.InForce(name)), After: encode(to)}}
	return action
}

func (l ladder) demote(name string, next spec.Demotion, signal budget.Reading, why string) Action {
	from := l.have.Roster.InForce(name)
	next.Residency = from.Lower()
	stops := map[spec.Residency]string{
		spec.Resident:  "it will no longer stay up between turns",
		spec.OnWake:    "its wake paths and branches will no longer start it",
		spec.Scheduled: "its schedule will no longer start it",
	}[from]
	action := l.step(Demote, name, next.Residency, encode(next))
	action.Signal = &signal
	return action.because(fmt.Sprintf("%s%s; %s, and messages still will", signal, why, stops))
}

func (l ladder) reinstate(name string, d spec.Demotion) []Action {
	own, org := l.lifted(name, d.Own, l.want.Seats[name].Budget), l.lifted(state.Everyone, d.Org, l.want.Org.Budget)
	if own == stillBreached || org == stillBreached {
		return nil
	}
	reason := "a whole period has passed within its budget"
	if own == raised || org == raised {
		reason = "the budget that it stepped down for has been raised"
	}
	return []Action{l.step(Reinstate, name, l.want.Seats[name].Residency, nil).because(reason)}
}

// relief is why a breach no longer counts.
type relief int

const (
	stillBreached relief = iota
	clean
	raised
)

func (l ladder) lifted(seat string, breach spec.Breach, b spec.Budget) relief {
	if breach.Window == (spec.Window{}) {
		return clean
	}
	if _, _, breached := l.breach(seat, b); breached {
		return stillBreached
	}
	higher := func(m spec.Measure) bool { return budget.Daily(b, m) > budget.Daily(breach.Budget, m) }
	if slices.ContainsFunc(spec.Measures(), higher) || b.DemoteAt > breach.Budget.DemoteAt || b.Per != breach.Budget.Per {
		return raised
	}
	previous := l.have.Books.Previous[b.Per]
	if _, breached := previous.Passing(seat, b, b.DemoteAt); !breached && previous.Start >= breach.Window.End {
		return clean
	}
	return stillBreached
}

// demotionNeeds ties a step to the change of budget that it goes by.
func (d dependencies) demotionNeeds(part spec.Key, want, confirmed spec.Roster) {
	if !bytes.Equal(encode(want.Seats[part.Name].Budget), encode(confirmed.Seats[part.Name].Budget)) {
		d.need(part, seatKey(part.Name), Update)
	}
	if !bytes.Equal(encode(want.Org.Budget), encode(confirmed.Org.Budget)) {
		d.need(part, spec.Key{Kind: spec.KindOrg}, OrgUpdate)
	}
}

// markStanding confirms the actions that the operator has confirmed in advance, on
// the authority of the confirmation that the organisation's settings came in with.
func (v *Review) markStanding(tx *state.Tx) {
	for i := range v.Actions {
		action := &v.Actions[i]
		unconfirmed := func(id string) bool { _, ok := v.authority[id]; return !ok }
		if action.Confirmed || !slices.Contains(v.have.Roster.Org.Standing, string(action.Kind)) || slices.ContainsFunc(action.Needs, unconfirmed) {
			continue
		}
		if confirmation, err := confirm.Parse(bytes.NewReader(tx.ConfirmationOf(string(OrgCreate), string(OrgUpdate)))); err == nil {
			action.Confirmed, v.authority[action.ID] = true, confirmation
		}
	}
}

// changeRung makes a seat's triggers start afresh, so that none fires for the time that it was off.
func (e effects) changeRung(name string) {
	e.tx.WithdrawQueued(name, state.Schedule, e.now)
	e.tx.SetSlot(name, e.now)
	if e.before.InForce(name) == spec.OnDemand || e.after.InForce(name) == spec.OnDemand {
		e.tx.WithdrawQueued(name, state.Woken, e.now)
		e.tx.ForgetCursor(name)
	}
}

// endDemotion drops the demotion of a seat that has gone or has a new declared residency.
func (e effects) endDemotion(name string) {
	if _, demoted := e.after.Demotions[name]; demoted {
		e.tx.Confirm(demotionKey(name), e.tx.Generation(demotionKey(name)), nil)
	}
}
