package reconciler

import (
	"slices"
	"time"

	"corpus/spec"
	"corpus/state"
)

// Decision is what tending should do now.
type Decision struct {
	// Start lists the seats that need a run.
	Start []string
	// Assign lists the messages that get a turn slot, and Release those that give one back.
	Assign, Release []state.Message
	// Stop says which seats' runs should end, and why.
	Stop map[string]state.Stop
	// Cancel says which seats' turns should be interrupted, and why.
	Cancel map[string]string
	// Unfit says which seats should start and cannot, and why.
	Unfit map[string]string
	// Next is when the decision may change though nothing else has. It is zero for never.
	Next time.Time
}

// Decide is to tending what [Plan] is to change: a pure function.
func Decide(f *Floor) Decision {
	d := decider{Floor: f, Decision: Decision{Stop: map[string]state.Stop{}, Cancel: map[string]string{}, Unfit: map[string]string{}}, busy: map[string]bool{}, onHost: map[string]int{}, onMachine: map[string]int{}}
	if !f.Down {
		d.countTurns()
		d.assignTurns()
		d.startResidents()
	}
	d.stopRuns()
	d.enforceBudgets()
	return d.Decision
}

type decider struct {
	*Floor
	Decision  Decision
	free      int             // Turn slots.
	busy      map[string]bool // Seats that have a turn.
	onHost    map[string]int  // Turns that are not waiting for another, by host.
	onMachine map[string]int  // The same, by machine.
}

func (d *decider) countTurns() {
	d.free = d.Roster.Org.MaxTurns
	for _, name := range spec.Names(d.Turns) {
		turn := d.Turns[name]
		if turn.Status == state.Assigned && d.Here(name) && d.Hold(name).Held() {
			d.Decision.Release = append(d.Decision.Release, turn)
			continue
		}
		d.busy[name] = true
		// A turn that waits for an answer lends its slot to the seat that it asked.
		if !slices.ContainsFunc(d.Asks, func(ask state.Message) bool { return ask.Parent == turn.ID }) {
			d.takeSlot(name)
		}
	}
}

func (d *decider) takeSlot(name string) {
	d.free--
	d.onHost[d.Roster.Seats[name].Host]++
	d.onMachine[d.MachineOf(name)]++
}

func (d *decider) hasSlot(name string) bool {
	machine := d.MachineOf(name)
	limit := d.Roster.Machines[machine].MaxTurns
	return d.free > 0 && (limit == 0 || d.onMachine[machine] < limit)
}

// assignTurns also leaves a slot for each earlier message that another machine is about to take.
func (d *decider) assignTurns() {
	for _, head := range d.Heads {
		seat, declared := d.Roster.Seats[head.Seat]
		if !declared || d.busy[head.Seat] || !d.mayStart(head.Seat) || !d.hasSlot(head.Seat) {
			continue
		}
		// After a rate limit, one turn finds out whether it is over.
		if _, onTrial := d.HostWaits[seat.Host]; onTrial && d.onHost[seat.Host] > 0 {
			continue
		}
		run, live := d.Runs[head.Seat]
		if live && (run.Stop != "" || d.leaving(head.Seat) || run.Config != d.Config(head.Seat)) {
			continue
		}
		d.busy[head.Seat] = true
		if d.takeSlot(head.Seat); !d.Here(head.Seat) {
			d.Decision.Next = earliest(d.Decision.Next, d.Now.Add(recheck)) // Nothing tells of a machine that falls silent.
			continue
		}
		if !live {
			d.Decision.Start = append(d.Decision.Start, head.Seat)
		}
		if live && run.Thread != head.Thread { // The slot is kept for the run that follows.
			d.Decision.Stop[head.Seat] = state.StopElsewhere
		} else {
			d.Decision.Assign = append(d.Decision.Assign, head)
		}
	}
}

func (d *decider) startResidents() {
	if !d.Residents {
		return
	}
	for _, name := range spec.Names(d.Roster.Seats) {
		if _, live := d.Runs[name]; !live && d.Here(name) && !d.busy[name] && d.Residency(name) == spec.Resident && !d.Departures[name].EmptyChair && d.mayStart(name) {
			d.Decision.Start = append(d.Decision.Start, name)
		}
	}
}

// mayStart reports whether a seat that has reason to start is free to, and notes
// when to look again if it is not.
func (d *decider) mayStart(name string) bool {
	hold := d.Hold(name)
	if unfit := d.Unfit[d.Roster.Seats[name].Host]; hold.Held() && hold.Reason == unfit && d.Here(name) {
		d.Decision.Unfit[name] = unfit
	}
	d.Decision.Next = earliest(d.Decision.Next, hold.Until)
	return !hold.Held()
}

func (d *decider) stopRuns() {
	for name, run := range d.Runs {
		_, declared := d.Roster.Seats[name]
		switch {
		case run.Stop != "" || d.elsewhere(run):
		case d.Down:
			d.Decision.Stop[name] = state.StopOperator
		case !declared:
			d.Decision.Stop[name] = state.StopEvicted
		case d.busy[name]:
		case d.leaving(name):
			d.Decision.Stop[name] = StopRetired
		case run.Config != d.Config(name):
			d.Decision.Stop[name] = state.StopOutdated
		case d.Residency(name) != spec.Resident || run.Thread != "":
			d.Decision.Stop[name] = state.StopIdle
		}
	}
}

// earliest returns the first of some times, where zero means never.
func earliest(times ...time.Time) (first time.Time) {
	for _, t := range times {
		if first.IsZero() || !t.IsZero() && t.Before(first) {
			first = t
		}
	}
	return first
}
