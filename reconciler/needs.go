package reconciler

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"corpus/spec"
)

// dependencies records which of a plan's actions need which.
type dependencies map[spec.Key]*Action

func seatKey(name string) spec.Key { return spec.Key{Kind: spec.KindSeat, Name: name} }
func hostKey(name string) spec.Key { return spec.Key{Kind: spec.KindHost, Name: name} }

// need makes the action on one part need that on another, if the plan has both and
// the second is of one of the given kinds.
func (d dependencies) need(from, to spec.Key, kinds ...Kind) {
	a, b := d[from], d[to]
	if a != nil && b != nil && a != b && slices.Contains(kinds, b.Kind) && !slices.Contains(a.Needs, b.ID) {
		a.Needs = append(a.Needs, b.ID)
	}
}

func (d dependencies) is(part spec.Key, kind Kind) bool {
	return d[part] != nil && d[part].Kind == kind
}

// addNeeds fills in what each action cannot be applied without.
func addNeeds(actions []Action, want, confirmed spec.Roster) {
	d, org := dependencies{}, spec.Key{Kind: spec.KindOrg}
	for i := range actions {
		d[actions[i].Part] = &actions[i]
	}
	seats := map[Kind][]spec.Key{}
	for _, action := range actions {
		d.need(action.Part, org, OrgCreate)
		if action.Part.Kind == spec.KindDemotion {
			d.demotionNeeds(action.Part, want, confirmed)
		}
		if action.Part.Kind == spec.KindObligation {
			d.obligationNeeds(action.Part, want)
		}
		if action.Part.Kind != spec.KindSeat {
			continue
		}
		d.seatNeeds(action.Part, want, confirmed)
		d.squadNeeds(action.Part, want, confirmed)
		if _, sitting := confirmed.Seats[action.Target]; !action.leaves() && (action.Kind != Spawn || !sitting) { // A move makes no place, and takes none.
			seats[action.Kind] = append(seats[action.Kind], action.Part)
		}
	}
	if len(confirmed.Seats) < confirmed.Org.MaxSeats {
		return
	}
	for i, spawn := range seats[Spawn] { // At the ceiling, each newcomer needs a place made.
		if want.Org.MaxSeats > confirmed.Org.MaxSeats {
			d.need(spawn, org, OrgUpdate)
		} else if i < len(seats[Evict]) {
			d.need(spawn, seats[Evict][i], Evict)
		}
	}
}

// seatNeeds orders a seat's action with those on what the seat refers to, now or before.
func (d dependencies) seatNeeds(part spec.Key, want, confirmed spec.Roster) {
	seat, old := want.Seats[part.Name], confirmed.Seats[part.Name]
	d.need(part, hostKey(seat.Host), HostAdd)
	d.need(part, machineKey(seat.Machine), MachineAdd)
	if d.is(machineKey(old.Machine), MachineRemove) {
		d.need(machineKey(old.Machine), part, Spawn, Update, Evict)
	}
	if want.Hosts[seat.Host].Plugin != confirmed.Hosts[seat.Host].Plugin {
		d.need(part, hostKey(seat.Host), HostUpdate)
	}
	if want.Hosts[old.Host].Plugin != confirmed.Hosts[old.Host].Plugin {
		d.need(hostKey(old.Host), part, Update, Evict)
	}
	for _, other := range append([]string{seat.ReportsTo}, seat.Links...) {
		d.need(part, seatKey(other), Spawn)
	}
	for _, other := range append([]string{old.ReportsTo}, old.Links...) {
		if d.is(seatKey(other), Evict) {
			d.need(seatKey(other), part, Update, Evict)
		}
	}
}

// withNeeds returns the chosen actions whose needs are all chosen too, and an error
// that names what each of the others lacks.
func withNeeds(plan []Action, chosen func(Action) bool) (ready []Action, refusals []string) {
	in := map[string]bool{}
	for _, action := range plan {
		if chosen(action) {
			ready, in[action.ID] = append(ready, action), true
		}
	}
	for dropped := true; dropped; {
		before := len(ready)
		ready = slices.DeleteFunc(ready, func(action Action) bool {
			missing := func(other Action) bool { return !in[other.ID] && slices.Contains(action.Needs, other.ID) }
			if !slices.ContainsFunc(action.Needs, func(id string) bool { return !in[id] }) {
				return false
			}
			refusals = append(refusals, fmt.Sprintf("%s needs %s", action.label(), labels(plan, missing)))
			in[action.ID] = false
			return true
		})
		dropped = len(ready) < before
	}
	return ready, refusals
}

// checkSubset returns a refusal if applying only some of a plan would break a rule.
func checkSubset(plan, subset []Action, confirmed spec.Roster) (refusals []string) {
	if len(subset) == 0 || len(subset) == len(plan) {
		return nil
	}
	result, in := confirmed.Clone(), map[string]bool{}
	for _, action := range subset {
		in[action.ID] = true
		if err := result.Set(action.Part, action.Content); err != nil {
			return []string{err.Error()}
		}
	}
	for _, problem := range result.Check() {
		if problem.Warning {
			continue
		}
		concerned := func(a Action) bool {
			return !in[a.ID] && (slices.Contains(problem.Path, a.Target) || strings.Contains(problem.Message, strconv.Quote(a.Target)) ||
				problem.Path[0] == "org" && (a.Kind == Evict || a.Kind == OrgUpdate))
		}
		if !slices.ContainsFunc(plan, concerned) {
			concerned = func(a Action) bool { return !in[a.ID] }
		}
		problem.Remedy = ""
		refusals = append(refusals, fmt.Sprintf("applying only what is confirmed would break a rule (%s); it needs %s", problem, labels(plan, concerned)))
	}
	return refusals
}

func (a Action) label() string { return fmt.Sprintf("%s (%s %s)", a.ID, a.Kind, a.Target) }

func labels(plan []Action, include func(Action) bool) string {
	var found []string
	for _, action := range plan {
		if include(action) {
			found = append(found, action.label())
		}
	}
	return strings.Join(found, ", ")
}
