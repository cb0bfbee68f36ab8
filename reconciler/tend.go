package reconciler

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"syscall"
	"time"

	"corpus/internal/census"
	"corpus/internal/hosts"
	"corpus/internal/proc"
	"corpus/internal/project"
	"corpus/state"
)

const (
	// SuperviseCommand is the hidden command of corpus that supervises one run.
	SuperviseCommand = "supervise"
	// Poke is the signal that makes a supervisor read its orders.
	Poke = syscall.SIGUSR1
)

// Tend starts the turns that are due and ends the runs that are not needed, on the
// authority that is confirmed already. It does not read the declarations.
func (r *Reconciler) Tend(ctx context.Context) error {
	_, err := r.tend(ctx, false)
	return err
}

// TendAll is [Reconciler.Tend] that also starts the residents. It returns when to
// tend again if nothing changes, which is zero for never.
func (r *Reconciler) TendAll(ctx context.Context) (time.Time, error) { return r.tend(ctx, true) }

func (r *Reconciler) tend(ctx context.Context, residents bool) (time.Time, error) {
	r.tending.Lock()
	defer r.tending.Unlock()
	if err := r.checkInPlace(); err != nil {
		return time.Time{}, err
	}
	f, err := state.Read(ctx, r.Store, r.Floor)
	if err != nil || f.gone() {
		return time.Time{}, err
	}
	// What one run or intent cannot settle must not stop the rest of the organisation.
	settled, unsettled := r.settle(ctx, f)
	if settled {
		if f, err = state.Read(ctx, r.Store, r.Floor); err != nil {
			return time.Time{}, err
		}
	}
	f.Residents, f.Unfit = residents, r.UnfitHosts(ctx, f)
	decision := Decide(f)
	var claimed []string
	if decision.changes(f) {
		self, err := proc.Self()
		if err != nil {
			return time.Time{}, err
		}
		unfit := f.Unfit
		err = r.Store.Write(ctx, func(tx *state.Tx) {
			f = r.Floor(tx)
			f.Residents, f.Unfit = residents, unfit
			decision = Decide(f)
			claimed = r.claim(tx, f, decision, self)
		})
		if err != nil {
			return time.Time{}, err
		}
	}
	r.poke(f, decision)
	unsettled = errors.Join(unsettled, r.launch(ctx, claimed))
	step, err := r.tendJobs(ctx)
	return earliest(decision.Next, step), errors.Join(unsettled, err)
}

func (d Decision) changes(f *Floor) bool {
	for name, cause := range d.Unfit {
		if f.Seats[name].Unfit != cause {
			return true
		}
	}
	return len(d.Start)+len(d.Assign)+len(d.Release)+len(d.Stop)+len(d.Cancel) > 0
}

// UnfitHosts says, by host, why this process could not start its plugin.
func (r *Reconciler) UnfitHosts(ctx context.Context, f *Floor) map[string]string {
	unfit := map[string]string{}
	for name, host := range f.Roster.Hosts {
		if _, err := r.Catalog().Confirmed(ctx, host); err != nil {
			unfit[name] = err.Error()
		}
	}
	return unfit
}

// claim records a decision, and returns the runs that this process must now launch.
func (r *Reconciler) claim(tx *state.Tx, f *Floor, d Decision, self proc.ID) (claimed []string) {
	for _, turn := range d.Release {
		tx.Requeue(turn.ID, "")
	}
	for name, why := range d.Stop {
		tx.StopRun(f.Runs[name].ID, why)
	}
	for name, why := range d.Cancel {
		tx.CancelTurn(f.Turns[name].ID, why)
	}
	for name, cause := range d.Unfit {
		tx.SetUnfit(name, cause)
	}
	threads := map[string]string{}
	for _, message := range d.Assign {
		threads[message.Seat] = message.Thread
	}
	for _, name := range d.Start {
		run := state.Run{
			ID: hosts.NewID(), Seat: name, Host: f.Roster.Seats[name].Host, Machine: r.Machine,
			Holder: seatHolder(tx, f, name), Thread: threads[name], Config: f.Config(name), Process: self, Began: f.Now,
		}
		if tx.ClaimRun(run) {
			tx.SetUnfit(name, "")
			f.Runs[name], claimed = run, append(claimed, run.ID)
		}
	}
	for _, message := range d.Assign {
		run, live := f.Runs[message.Seat]
		if !live {
			continue
		}
		if message = firstTurn(tx, run, message, f.Now); tx.Assign(message.ID, run.ID) {
			message.Status = state.Assigned
			f.Turns[message.Seat] = message
		}
	}
	return claimed
}

// poke signals each supervisor that has an order to read. One that has not taken
// over yet reads its orders when it does.
func (r *Reconciler) poke(f *Floor, d Decision) {
	for name, run := range f.Runs {
		turn := f.Turns[name]
		ordered := run.Stop != "" || d.Stop[name] != "" || d.Cancel[name] != "" || turn.Status == state.Assigned || turn.Cancel != ""
		if ordered && run.Supervised && run.Machine == r.Machine {
			run.Process.Signal(Poke)
		}
	}
}

// launch starts a supervisor for each claimed run.
func (r *Reconciler) launch(ctx context.Context, runs []string) error {
	if len(runs) == 0 {
		return nil
	}
	ctx = context.WithoutCancel(ctx) // A claim must get its outcome.
	started, failed := map[string]proc.ID{}, map[string]error{}
	pacer := proc.NewPacer()
	for _, id := range runs {
		if supervisor, err := r.detach(ctx, pacer.Detach, SuperviseCommand, id); err != nil {
			failed[id] = err
		} else {
			started[id] = supervisor
		}
	}
	return r.Store.Write(ctx, func(tx *state.Tx) {
		for id, supervisor := range started {
			tx.Launched(id, supervisor)
		}
		for id, err := range failed {
			r.recordLoss(tx, id, fmt.Sprintf("cannot start its supervisor: %v", err))
		}
	})
}

// detach starts one of corpus's hidden commands, to outlive this process.
func (r *Reconciler) detach(ctx context.Context, start func(*exec.Cmd, string) (proc.ID, error), command, id string) (proc.ID, error) {
	corpus, err := project.Binary("corpus")
	if err != nil {
		return proc.ID{}, err
	}
	cmd := exec.CommandContext(ctx, corpus, "-C", r.Project.Root, command, id)
	cmd.Dir = r.Project.Root
	return start(cmd, r.Project.State("supervisors.log"))
}

// Untended runs f while this process launches no supervisor.
func (r *Reconciler) Untended(f func() error) error {
	r.tending.Lock()
	defer r.tending.Unlock()
	return f()
}

// Supervisors returns those that may be alive on this machine, along with the processes
// that take jobs' steps.
func (r *Reconciler) Supervisors(ctx context.Context) ([]proc.ID, error) {
	supervisors, err := state.Read(ctx, r.Store, func(tx *state.Tx) []proc.ID {
		supervisors := tx.SupervisorsSince(r.Machine, r.Now().Add(-stopPatience))
		for _, run := range tx.LiveRuns() {
			if run.Machine == r.Machine {
				supervisors = append(supervisors, run.Process)
			}
		}
		for _, step := range tx.StepsSince(r.Now().Add(-stopPatience)) {
			if step.Machine == r.Machine {
				supervisors = append(supervisors, step.Process)
			}
		}
		return supervisors
	})
	if err == nil {
		return supervisors, nil
	}
	// Without the store, the census knows all but one that is just starting and has done nothing.
	entries, err := census.List(r.Project)
	for _, entry := range entries {
		supervisors = append(supervisors, entry.Process)
	}
	return supervisors, err
}
