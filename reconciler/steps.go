package reconciler

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"syscall"
	"time"

	"corpus/internal/hosts"
	"corpus/internal/proc"
	"corpus/state"
)

const (
	// StepCommand is the hidden command of corpus that takes one step of a job.
	StepCommand = "step"
	// maxLostSteps is how many of a job's steps in a row may lose their process before it is parked.
	maxLostSteps = 5
	// watchSteps is how often the loop looks whether a step's process still lives.
	watchSteps = 2 * time.Second
)

// steps is what tending knows of the work that code does for jobs.
type steps struct {
	open []state.Step
	// due holds the jobs whose next step may start now.
	due  []state.Job
	next time.Time
}

// steps reads them. As many run at once as turns may, since checks are as heavy.
func (r *Reconciler) steps(tx *state.Tx) (s steps) {
	if !tx.HasJobs() {
		return s
	}
	s.open, s.due = tx.OpenSteps(), tx.DueJobs(r.Now())
	if look := tx.NextLook(); look.After(r.Now()) {
		s.next = look
	}
	if len(s.open)+len(s.due) == 0 {
		return s
	}
	roster, placement := tx.Confirmed().Roster, r.Placement(tx)
	s.due = slices.DeleteFunc(s.due, func(job state.Job) bool { return !placement.Takes(job) })
	free := cmp.Or(roster.Machines[r.Machine].MaxTurns, roster.Org.MaxTurns)
	for _, step := range s.open {
		if step.Machine == r.Machine && step.Phase != state.JobLanding { // Landings queue among themselves.
			free--
		}
	}
	if state.Down(r.Machine).Get(tx) {
		free = 0
	}
	s.due, s.next = s.due[:max(0, min(free, len(s.due)))], r.Now().Add(watchSteps)
	return s
}

// tendJobs settles the steps whose process has gone, and starts those that are due.
// It returns when to look again.
func (r *Reconciler) tendJobs(ctx context.Context) (time.Time, error) {
	s, unsettled := state.Read(ctx, r.Store, r.steps)
	lost := false
	for _, step := range s.open {
		if step.Machine == r.Machine && step.Process.Gone() {
			lost, unsettled = true, errors.Join(unsettled, r.settleStep(ctx, step, errors.New("its process was killed")))
		}
	}
	if len(s.due) == 0 && !lost {
		return s.next, unsettled
	}
	var claimed []state.Step
	err := r.Store.Update(ctx, func(tx *state.Tx) error {
		for _, job := range r.steps(tx).due {
			if step, ok, err := r.ClaimStep(tx, job); err != nil {
				return err
			} else if ok {
				claimed = append(claimed, step)
			}
		}
		return nil
	})
	if err != nil {
		return s.next, errors.Join(unsettled, err)
	}
	for _, step := range claimed {
		err = errors.Join(err, r.launchStep(context.WithoutCancel(ctx), step))
	}
	return s.next, errors.Join(unsettled, err)
}

// ClaimStep claims a job's next step for this process, unless another has it.
func (r *Reconciler) ClaimStep(tx *state.Tx, job state.Job) (state.Step, bool, error) {
	self, err := proc.Self()
	step := state.Step{ID: hosts.NewID(), Job: job.ID, Phase: job.Phase, Machine: r.Machine, Process: self}
	return step, err == nil && tx.ClaimStep(step), err
}

func (r *Reconciler) launchStep(ctx context.Context, step state.Step) error {
	process, err := r.detach(ctx, proc.Detach, StepCommand, step.ID)
	if err != nil {
		return r.settleStep(ctx, step, err)
	}
	return r.Store.Write(ctx, func(tx *state.Tx) { tx.PassStep(step.ID, process, false) })
}

// settleStep frees a job whose step has no process. Each step looks before it acts, so
// it is simply taken again.
func (r *Reconciler) settleStep(ctx context.Context, step state.Step, cause error) error {
	if err := clearAfter(r.Project, step.ID); err != nil {
		return fmt.Errorf("end what job %s left: %w", step.Job, err)
	}
	return r.Store.Write(ctx, func(tx *state.Tx) {
		if !tx.EndStep(step, true, r.Now()) || tx.LostSteps(step.Job, maxLostSteps) < maxLostSteps {
			return
		}
		if job, _ := tx.Job(step.Job); job.Ended.IsZero() && !job.Phase.Waiting() {
			Park(tx, &job, job.Phase, fmt.Sprintf("a step failed %d times in a row: %v", maxLostSteps, cause), r.Now())
			tx.SaveJob(job)
		}
	})
}

// StopSteps ends the processes that are taking steps for one job or, with "", for all,
// and waits until they have gone. What they were doing stays due.
func (r *Reconciler) StopSteps(ctx context.Context, job string) error {
	ctx, cancel := context.WithTimeout(ctx, stopPatience)
	defer cancel()
	return r.Await(ctx, state.Work, func() (bool, error) {
		recent, err := state.Read(ctx, r.Store, func(tx *state.Tx) []state.Step { return tx.StepsSince(r.Now().Add(-stopPatience)) })
		for _, step := range recent {
			switch {
			case step.Machine != r.Machine || job != "" && step.Job != job:
			case step.Taken:
				step.Process.Signal(syscall.SIGTERM)
				err = errors.Join(err, step.Process.Wait(ctx))
			case step.Ended.IsZero() && step.Phase != state.JobLanding && step.Process.Presence() == proc.Present:
				return false, err // Its process is about to take over.
			}
		}
		return true, err
	})
}
