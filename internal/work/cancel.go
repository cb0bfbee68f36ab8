package work

import (
	"context"
	"errors"
	"fmt"
	"os"

	"corpus/internal/project"
	"corpus/reconciler"
	"corpus/state"
)

// Cancel ends a job and its lease, and seals what its tree holds. The request stays open.
func (s Shop) Cancel(ctx context.Context, by Actor, typed string) (job state.Job, err error) {
	err = s.Store.Update(ctx, func(tx *state.Tx) (err error) {
		if job, err = findOpenJob(tx, by, typed); err == nil {
			err = s.CheckHeard(tx, job)
		}
		if err == nil {
			reconciler.CancelJob(tx, job, by.Name+" cancelled it", s.Now())
			job, _ = tx.Job(job.ID)
		}
		return err
	})
	if err != nil {
		return job, err
	}
	if by.Turn != 0 && by.Turn == job.Turn { // It cannot wait for its own turn to end.
		return job, s.Tend(ctx)
	}
	return job, s.Locked(ctx, "clean", func() error { return s.preserve(ctx, job) })
}

// preserve waits until nothing is at work for a job that has ended, and seals what
// its tree holds if no candidate has that.
func (s Shop) preserve(ctx context.Context, job state.Job) error {
	if err := s.StopSteps(ctx, job.ID); err != nil {
		return err
	}
	var b bench
	err := s.Await(ctx, state.Work, func() (quiet bool, err error) {
		unsettled := s.Tend(ctx)
		err = s.Store.View(ctx, func(tx *state.Tx) error {
			b, quiet = s.bench(tx, state.Step{Job: job.ID}), !tx.Busy(job)
			return nil
		})
		if quiet {
			return true, err
		}
		return false, errors.Join(unsettled, err)
	})
	if err != nil || job.Phase == state.JobLanded || !b.prepared() {
		return err
	}
	candidate, nested, err := b.snapshot(ctx)
	switch {
	case err != nil:
		return err
	case len(candidate.Changed) > 0 && candidate.Commit != b.candidate.Commit:
		candidate.Fault = "its job was cancelled"
		err = s.Store.Write(ctx, func(tx *state.Tx) { state.Candidates.Put(tx, job.ID, candidate.N, candidate) })
	}
	if err == nil && len(nested) > 0 {
		err = fmt.Errorf("job %s has ended, but no candidate can hold the repository %s in %s: move or remove that yourself", job.ID, some(nested), b.made().Dir())
	}
	return err
}

// Clean removes the trees of the jobs that have ended, or of one, and returns those
// jobs. Their candidates' refs stay. With no job open, it also removes what is kept for reuse.
func (s Shop) Clean(ctx context.Context, typed string) (cleaned []string, err error) {
	var jobs []state.Job
	err = s.Store.View(ctx, func(tx *state.Tx) error {
		if typed == "" {
			jobs = tx.Jobs(true)
			return nil
		}
		job, err := FindJob(tx, typed)
		if jobs = append(jobs, job); err == nil && job.Ended.IsZero() {
			err = fmt.Errorf("job %s is %s, and needs its tree: land or cancel it first", job.ID, job.Phase)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	idle := typed == ""
	err = s.Locked(ctx, "clean", func() (err error) {
		for _, job := range jobs {
			idle = idle && !job.Ended.IsZero()
			if _, absent := os.Stat(s.home(job)); absent != nil || job.Ended.IsZero() {
				continue
			}
			failed := s.preserve(ctx, job)
			if failed == nil {
				failed = s.removeTrees(job)
			}
			if err = errors.Join(err, failed); failed == nil {
				cleaned = append(cleaned, job.ID)
			}
		}
		return err
	})
	if idle {
		err = errors.Join(err, project.RemoveAll(s.Project.Control(sparesDir)), project.RemoveAll(s.Project.Control(setupsDir)))
	}
	return cleaned, err
}
