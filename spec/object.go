package spec

import (
	"encoding/json"
	"fmt"
	"maps"
)

// Key names one part of a roster that is confirmed on its own.
type Key struct {
	Kind Kind
	Name string // Empty for the org.
}

// Kind is a sort of part.
type Kind string

// The kinds of part.
const (
	KindOrg      Kind = "org"
	KindOperator Kind = "operator"
	KindSquad    Kind = "squad"
	KindHost     Kind = "host"
	KindDemotion Kind = "demotion"
	KindGoal     Kind = "goal"
	KindSeat     Kind = "seat"
)

// Set replaces one part with its JSON body, or removes it if body is nil. It ignores
// kinds that are not part of a roster.
func (r *Roster) Set(key Key, body json.RawMessage) (err error) {
	switch key.Kind {
	case KindOrg:
		r.Org = Org{}
		err = json.Unmarshal(body, &r.Org)
	case KindOperator:
		err = set(&r.Operators, key.Name, body)
	case KindSquad:
		err = set(&r.Squads, key.Name, body)
	case KindObligation:
		err = set(&r.Obligations, key.Name, body)
	case KindHost:
		err = set(&r.Hosts, key.Name, body)
	case KindMachine:
		err = set(&r.Machines, key.Name, body)
	case KindDemotion:
		err = set(&r.Demotions, key.Name, body)
	case KindGoal:
		err = set(&r.Goals, key.Name, body)
	case KindSeat:
		err = set(&r.Seats, key.Name, body)
	}
	if err != nil {
		return fmt.Errorf("decode %s %s: %w", key.Kind, key.Name, err)
	}
	return nil
}

// Clone returns a roster on which Set does not affect r.
func (r Roster) Clone() Roster {
	r.Operators = maps.Clone(r.Operators)
	r.Squads = maps.Clone(r.Squads)
	r.Obligations = maps.Clone(r.Obligations)
	r.Hosts = maps.Clone(r.Hosts)
	r.Machines = maps.Clone(r.Machines)
	r.Demotions = maps.Clone(r.Demotions)
	r.Goals = maps.Clone(r.Goals)
	r.Seats = maps.Clone(r.Seats)
	return r
}

func set[V any](collection *map[string]V, name string, body json.RawMessage) error {
	if body == nil {
		delete(*collection, name)
		return nil
	}
	if *collection == nil {
		*collection = map[string]V{}
	}
	var value V
	err := json.Unmarshal(body, &value)
	(*collection)[name] = value
	return err
}
