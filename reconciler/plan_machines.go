package reconciler

import (
	"fmt"

	"corpus/spec"
	"corpus/state"
)

// The kinds of action on machines.
const (
	MachineAdd    Kind = "machine-add"
	MachineUpdate Kind = "machine-update"
	MachineRemove Kind = "machine-remove"
)

func machineKey(name string) spec.Key { return spec.Key{Kind: spec.KindMachine, Name: name} }

func planMachines(want spec.Roster, have Observed) []Action {
	return compare(have, spec.KindMachine, kinds{MachineAdd, MachineUpdate, MachineRemove}, want.Machines, have.Roster.Machines)
}

// leaves reports whether the action is the first half of a move: an eviction whose heir is the seat itself.
func (t Terms) leaves() bool { return t.Kind == Evict && t.Heir == t.Target }

// splitMoves turns the update of a seat that changes machine into an eviction and a
// spawn, because a desk never spans machines.
func splitMoves(actions []Action, want spec.Roster, have Observed) (split []Action) {
	for _, a := range actions {
		from, to := have.Fleet.Or(have.Roster.Seats[a.Target].Machine), have.Fleet.Or(want.Seats[a.Target].Machine)
		if a.Kind != Update || from == to {
			split = append(split, a)
			continue
		}
		leave := have.change(Evict, a.Part, nil, nil).because(fmt.Sprintf("it moves to %s: its desk is archived on %s, and its holder's conversation ends", to, from))
		leave.Heir = a.Target
		a.Kind, a.Reason = Spawn, fmt.Sprintf("it moves from %s: it gets a new desk on %s, and keeps its baton, obligations, messages and spend", from, to)
		a.Generation++
		a.Blocked = blocksMove(a.Target, from, want, have)
		leave.Blocked = a.Blocked
		split = append(split, leave, a)
	}
	return split
}

// blocksMove says why a seat may not leave its machine, if it may not.
func blocksMove(seat, from string, want spec.Roster, have Observed) string {
	_, declared := want.Machines[from]
	switch job := have.Engaged[seat]; {
	case have.Fleet.First == "" && have.Roster.Seats[seat].Machine == "" && !declared:
		return "the machine that has its desk has no name yet: run `corpus up --machine NAME` there first"
	case job != "":
		return fmt.Sprintf("job %s has trees on %s: land it, or run `corpus job cancel %[1]s`", job, from)
	default:
		return have.Silences[from]
	}
}

// pairMoves makes each half of a move need the other.
func pairMoves(actions []Action) {
	for i := range actions {
		if actions[i].leaves() {
			leave, arrive := &actions[i], &actions[i+1]
			leave.Needs, arrive.Needs = append(leave.Needs, arrive.ID), append(arrive.Needs, leave.ID)
		}
	}
}

// engaged returns an open job of each seat that makes or reviews one.
func engaged(tx *state.Tx) map[string]string {
	jobs := map[string]string{}
	for _, job := range tx.Jobs(false) {
		jobs[job.Hands], jobs[job.Eyes] = job.ID, job.ID
	}
	return jobs
}

// leave ends what a moving seat has on its old machine. All else is in the store, and follows it.
func (e effects) leave(a Action) {
	if run, live := e.tx.LiveRuns()[a.Target]; live {
		e.tx.StopRun(run.ID, state.StopMoved)
	}
	e.tx.EndHolder(a.Target, "its seat moved to another machine", e.now)
	e.tx.WithdrawQueued(a.Target, state.Errand, e.now)
	e.tx.ForgetCursor(a.Target)
	e.tx.SetUnfit(a.Target, "")
	e.archive(a)
}
