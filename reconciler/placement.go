package reconciler

import (
	"fmt"
	"maps"
	"slices"

	"corpus/spec"
	"corpus/state"
)

// Placement says where the seats live, as one machine sees it.
type Placement struct {
	// Machine is the one that is looking.
	Machine string
	// Dismissed is set if the operator has said that it is gone.
	Dismissed bool
	Fleet     state.Fleet
	seats     map[string]spec.Seat
	shared    bool
}

// Placement reads it.
func (r *Reconciler) Placement(tx *state.Tx) Placement {
	fleet := state.Machines.Get(tx)
	return Placement{
		Machine: r.Machine, Dismissed: fleet.NameOf(r.Site().Clone) != r.Machine, Fleet: fleet,
		seats: tx.Confirmed().Roster.Seats, shared: r.Store.Shared(),
	}
}

// gone reports whether the operator has taken this clone's name from it. What is recorded
// under that name is now its heir's. A guest never had a name.
func (p Placement) gone() bool {
	_, named := p.Fleet.Clones[p.Machine]
	return p.Dismissed && named
}

// MachineOf returns the machine that a seat lives on.
func (p Placement) MachineOf(seat string) string { return p.Fleet.Or(p.seats[seat].Machine) }

// Here reports whether a seat lives on the machine that is looking.
func (p Placement) Here(seat string) bool { return !p.Dismissed && p.MachineOf(seat) == p.Machine }

// Takes reports whether a job's next step is for the machine that is looking. The maker's
// has the work, the reviewer's has the review, and any can follow a landing.
func (p Placement) Takes(job state.Job) bool {
	seat := job.Hands
	switch job.Phase {
	case state.JobLanding, state.JobPushed:
		return true
	case state.JobReviewing:
		seat = job.Eyes
	default:
	}
	_, sitting := p.seats[seat]
	return !sitting || p.Here(seat)
}

// elsewhere reports whether a run is on another machine, where alone its process id means something.
func (p Placement) elsewhere(run state.Run) bool { return run.Machine != p.Machine }

// machines returns the names of the machines that are declared or have a clone, in order.
func (p Placement) machines(roster spec.Roster) []string {
	names := spec.Names(roster.Machines)
	for name, clone := range p.Fleet.Clones {
		if clone != "" && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}

// silent reports whether another machine has no loop that can be heard.
func (f *Floor) silent(machine string) bool {
	return (machine != f.Machine || f.Dismissed) && !f.Attended[machine]
}

func (f *Floor) silence(machine string) string {
	if _, named := f.Roster.Machines[f.Machine]; named && !f.shared {
		return fmt.Sprintf("machine %s cannot reach a store in SQLite: run `corpus state move postgres`, or move its seats to %s", machine, f.Machine)
	}
	if f.Fleet.Clones[machine] == "" {
		return fmt.Sprintf("no clone is machine %s: run `corpus up --machine %[1]s` on it", machine)
	}
	return fmt.Sprintf("machine %s is silent: run `corpus up` on it or, if it is lost, `corpus machine gone %[1]s`", machine)
}

// silences says, of each machine that has a clone and cannot be heard, what to do about it.
func (f *Floor) silences() map[string]string {
	silences := map[string]string{}
	for machine, clone := range f.Fleet.Clones {
		if clone != "" && f.silent(machine) {
			silences[machine] = f.silence(machine)
		}
	}
	return silences
}

// leads reports whether this is the one machine that does what must be done only once.
func (f *Floor) leads() bool {
	for machine, attended := range f.Attended {
		if attended && machine < f.Machine {
			return false
		}
	}
	return true
}

// CheckHeard returns an error if a job has a run or a step on a machine that is silent.
// It may still be at work there, so its lease must stay.
func (r *Reconciler) CheckHeard(tx *state.Tx, job state.Job) error {
	f := r.Floor(tx)
	for _, machine := range tx.BusyOn(job) {
		if f.silent(machine) {
			return fmt.Errorf("job %s keeps its lease, as it may still be at work: %s", job.ID, f.silence(machine))
		}
	}
	return nil
}

// runsHere returns this machine's live runs, by seat.
func (r *Reconciler) runsHere(tx *state.Tx) map[string]state.Run {
	runs := tx.LiveRuns()
	maps.DeleteFunc(runs, func(_ string, run state.Run) bool { return run.Machine != r.Machine })
	return runs
}

// intentsOn returns the open intents that are one machine's to carry out.
func intentsOn(tx *state.Tx, machine string) []state.Intent {
	return slices.DeleteFunc(tx.Intents(), func(i state.Intent) bool { return i.Machine != machine })
}
