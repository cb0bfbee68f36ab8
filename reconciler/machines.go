package reconciler

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"corpus/internal/proc"
	"corpus/spec"
	"corpus/state"
)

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
		case atWork(tx, r.Machine) || !loop.Gone():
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
