package reconciler

import (
	"bytes"
	"cmp"
	"encoding/json"
	"maps"
	"time"

	"corpus/internal/budget"
	"corpus/spec"
	"corpus/state"
)

// Observed is all that the planner knows besides the declarations.
type Observed struct {
	Now      time.Time
	Identity state.Organisation
	state.Confirmed
	Books  budget.Books
	Squads ObservedSquads
	// Branch is the one that is checked out. It is read only while org.branch needs a default.
	Branch string
	// Jobs are the open ones.
	Jobs          []state.Job
	Owed          Owed
	Candidates    []ObservedCandidate
	SeatProposals map[string]state.SeatProposal
	// Archives holds the label of the archived desk of each seat that may return.
	Archives map[string]string
	Fleet    state.Fleet
	// Engaged holds an open job of each seat that has one.
	Engaged map[string]string
	// Silences holds the remedy for each machine that is silent, and not known to have gone.
	Silences map[string]string
}

// Plan returns the actions that would make what exists into what is declared. It is
// a pure function: equal inputs give equal bytes.
func Plan(want spec.Roster, have Observed) []Action {
	var actions []Action
	for _, rule := range []func(spec.Roster, Observed) []Action{
		planOrg,
		planOperators,
		planHosts,
		planMachines,
		planSquads,
		planSeats,
		planGoals,
		planObligations,
		planDemotions,
	} {
		actions = append(actions, rule(want, have)...)
	}
	for i := range actions {
		actions[i].ID = actions[i].id(have.Identity)
	}
	addNeeds(actions, want, have.Roster)
	pairMoves(actions)
	actions = append(actions, suggest(want, have)...)
	nameHandovers(actions, have)
	nameJobs(actions, have)
	return actions
}

// change returns the action that replaces one part, whose JSON is before, with after.
func (have Observed) change(kind Kind, part spec.Key, before, after json.RawMessage) Action {
	return Action{
		Kind: kind, Target: part.Name, Generation: have.Generations[part], Content: after,
		Part: part, Changes: diff(before, after),
	}
}

// kinds are the three actions on the members of one collection.
type kinds struct{ add, update, remove Kind }

// compare returns an action for each member that differs between two collections.
func compare[V any](have Observed, part spec.Kind, k kinds, want, confirmed map[string]V) (actions []Action) {
	for _, name := range spec.Names(want) {
		key, after := spec.Key{Kind: part, Name: name}, encode(want[name])
		old, exists := confirmed[name]
		if !exists {
			actions = append(actions, have.change(k.add, key, nil, after).because("it is newly declared"))
		} else if before := encode(old); !bytes.Equal(before, after) {
			actions = append(actions, have.change(k.update, key, before, after).because("its declaration has changed"))
		}
	}
	for _, name := range spec.Names(confirmed) {
		if _, kept := want[name]; !kept {
			removal := have.change(k.remove, spec.Key{Kind: part, Name: name}, encode(confirmed[name]), nil)
			actions = append(actions, removal.because("it is no longer declared"))
		}
	}
	return actions
}

func (a Action) because(reason string) Action {
	a.Reason = reason
	return a
}

func planOrg(want spec.Roster, have Observed) []Action {
	org, key := want.Org, spec.Key{Kind: spec.KindOrg}
	org.Branch = cmp.Or(org.Branch, have.Roster.Org.Branch, have.Branch)
	var action Action
	switch before, after := encode(have.Roster.Org), encode(org); {
	case have.Generations[key] == 0:
		action = have.change(OrgCreate, key, nil, after).because("it is newly declared")
	case !bytes.Equal(before, after):
		action = have.change(OrgUpdate, key, before, after).because("its settings have changed")
	default:
		return nil
	}
	action.Target = org.Name
	return []Action{action}
}

func planOperators(want spec.Roster, have Observed) []Action {
	actions := compare(have, spec.KindOperator, kinds{Trust, Trust, Distrust}, want.Operators, have.Roster.Operators)
	for i, action := range actions {
		if action.Kind == Trust {
			actions[i].Warnings = []string{"whoever holds this key can confirm any change"}
		}
	}
	return actions
}

func planHosts(want spec.Roster, have Observed) []Action {
	hosts := maps.Clone(want.Hosts)
	for name, host := range hosts {
		// This machine can speak only for its own platform's binary.
		if old := have.Roster.Hosts[name]; old.Plugin == host.Plugin && len(host.Pins) > 0 && len(old.Pins) > 0 {
			pins := maps.Clone(old.Pins)
			maps.Copy(pins, host.Pins)
			host.Pins = pins
			hosts[name] = host
		}
	}
	actions := compare(have, spec.KindHost, kinds{HostAdd, HostUpdate, HostRemove}, hosts, have.Roster.Hosts)
	for i, action := range actions {
		old, host := have.Roster.Hosts[action.Target], hosts[action.Target]
		if action.Kind == HostUpdate && old.Plugin == host.Plugin && !maps.Equal(old.Pins, host.Pins) {
			actions[i].Reason = "its plugin's binary has changed"
		}
	}
	return actions
}
