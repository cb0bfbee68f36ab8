package reconciler

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"corpus/internal/proc"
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
}

// Placement reads it.
func (r *Reconciler) Placement(tx *state.Tx) Placement {
	fleet := state.Machines.Get(tx)
	return Placement{Machine: r.Machine, Dismissed: fleet.NameOf(r.Site().Clone) != r.Machine, Fleet: fleet, seats: tx.Confirmed().Roster.Seats}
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

// Become makes this clone the machine of the given name, for good.
func (r *Reconciler) Become(ctx context.Context, name string) error {
	if name == "" || name == r.Machine {
		return nil
	}
	if !spec.ValidName(name) {
		return fmt.Errorf("%q is not a machine's name: use ASCII letters, digits, - and _", name)
	}
	err := r.Store.Update(ctx, func(tx *state.Tx) error {
		fleet, declared, clone := state.Machines.Get(tx), tx.Confirmed().Roster.Machines, r.Site().Clone
		was, loop := fleet.NameOf(clone), state.Loop(r.Machine).Get(tx)
		_, known := declared[name]
		_, named := declared[was]
		switch {
		case was == name:
			return nil
		case len(declared) > 0 && !known:
			return fmt.Errorf("no machine %q is confirmed: declare it and run `corpus apply`, or choose among %q", name, spec.Names(declared))
		case named:
			return fmt.Errorf("this clone is machine %s, and its seats' desks are here: use another clone for %s", was, name)
		case fleet.Clones[name] != "":
			return fmt.Errorf("another clone is machine %s already: if that one is lost, run `corpus machine gone %[1]s` first", name)
		case atWork(tx, r.Machine) || loop.PID != 0 && loop.Presence() != proc.Absent:
			return errors.New("a machine cannot take a name while it is at work: run `corpus down` first")
		}
		if was == fleet.Or("") {
			fleet.First = name
		}
		if delete(fleet.Clones, was); clone != "" {
			fleet.Clones[name] = clone
		}
		state.Machines.Set(tx, fleet)
		tx.PassIntents(r.Machine, name)
		return nil
	})
	if err == nil {
		r.Machine = name
	}
	return err
}

// atWork reports whether a machine, or with "" any, has a run or a step that has not been seen to end.
func atWork(tx *state.Tx, machine string) bool {
	on := func(other string) bool { return machine == "" || other == machine }
	for _, run := range tx.LiveRuns() {
		if on(run.Machine) {
			return true
		}
	}
	return slices.ContainsFunc(tx.OpenSteps(), func(step state.Step) bool { return on(step.Machine) })
}

// Dismiss records the operator's word that a silent machine has gone: its runs and steps
// are over, and another clone may take its name. It returns the number of runs that ended.
func (r *Reconciler) Dismiss(ctx context.Context, name string) (runs int, err error) {
	err = r.Store.Update(ctx, func(tx *state.Tx) error {
		fleet := state.Machines.Get(tx)
		switch {
		case name == r.Machine:
			return fmt.Errorf("this clone is machine %s: run `corpus down` to stop it", name)
		case fleet.Clones[name] == "" && !atWork(tx, name):
			return fmt.Errorf("no clone is machine %q: see `corpus machine list`", name)
		case tx.Attended(name)[name]:
			return fmt.Errorf("machine %s is not silent, as its loop is running: run `corpus down` on it first", name)
		}
		runs = r.abandon(tx, name, "its machine has gone")
		for _, intent := range intentsOn(tx, name) {
			tx.SettleIntent(intent.ID)
		}
		for seat, placement := range tx.Confirmed().Roster.Seats {
			if fleet.Or(placement.Machine) == name {
				tx.EndHolder(seat, "its machine has gone", r.Now())
				tx.ForgetCursor(seat)
			}
		}
		if _, named := fleet.Clones[name]; named {
			fleet.Clones[name] = ""
		}
		state.Machines.Set(tx, fleet)
		return nil
	})
	if err != nil {
		return 0, err
	}
	return runs, r.Tend(ctx)
}

// abandon records that a machine has no loop, run or step any more, without looking at
// their processes. It returns the number of runs.
func (r *Reconciler) abandon(tx *state.Tx, machine, why string) (runs int) {
	for _, run := range tx.LiveRuns() {
		if run.Machine == machine {
			tx.StopRun(run.ID, state.StopOperator)
			r.recordLoss(tx, run.ID, why)
			runs++
		}
	}
	for _, step := range tx.OpenSteps() {
		if step.Machine == machine {
			tx.EndStep(step, true, r.Now())
		}
	}
	state.Loop(machine).Set(tx, proc.ID{})
	return runs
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

// MachineReport is one machine's part of a [Status].
type MachineReport struct {
	Name string `json:"name"`
	// Status is "up" while its loop can be heard, "silent" while not, and "vacant" if no clone has its name.
	Status string `json:"status"`
	// Here is set for the machine that reports.
	Here  bool `json:"here,omitempty"`
	Seats int  `json:"seats"`
	Turns int  `json:"turns"`
}

func (f *Floor) machineReports(loopHere bool) (reports []MachineReport) {
	for _, name := range f.machines(f.Roster) {
		report := MachineReport{Name: name, Status: "silent", Here: name == f.Machine && !f.Dismissed}
		if f.Attended[name] || report.Here && loopHere {
			report.Status = "up"
		} else if !report.Here && f.Fleet.Clones[name] == "" {
			report.Status = "vacant"
		}
		for seat := range f.Roster.Seats {
			if _, busy := f.Turns[seat]; f.MachineOf(seat) == name {
				if report.Seats++; busy {
					report.Turns++
				}
			}
		}
		reports = append(reports, report)
	}
	return reports
}
