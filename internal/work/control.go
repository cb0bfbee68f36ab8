package work

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"

	"corpus/internal/project"
	"corpus/reconciler"
	"corpus/spec"
	"corpus/state"
)

// Widen adds to a job's scope and lease. Its tree stays, and a job that was returned is sealed again.
func (s Shop) Widen(ctx context.Context, by Actor, typed string, more []string) (job state.Job, err error) {
	var entries []string
	var b bench
	find := func(tx *state.Tx) (err error) {
		if job, err = findOpenJob(tx, by, typed); err != nil {
			return err
		}
		b = s.bench(tx, state.Step{Job: job.ID})
		request, _ := tx.Request(job.Request)
		switch {
		case len(request.Scope) == 0:
			return fmt.Errorf("job %s has no scope to widen: it leases whatever it touches", job.ID)
		case job.Phase == state.JobPassed || job.Phase == state.JobPushed:
			return fmt.Errorf("job %s has passed within its scope: revise the request to ask for more", job.ID)
		case by.Name == job.Hands && by.Name != request.Author:
			return fmt.Errorf("a maker cannot widen its own scope: ask %s", request.Author)
		}
		job.Widened = append(job.Widened, more...)
		request.Scope = scopeOf(job, request)
		if entries != nil && !slices.Equal(entries, request.Scope) {
			return errors.New("the scope has just been changed: widen it again")
		}
		entries = request.Scope
		return request.Check()
	}
	if err := s.Store.View(ctx, find); err != nil {
		return job, err
	}
	if err := b.gather(ctx); err != nil {
		return job, err
	}
	wanted, err := s.survey(ctx, job.Base, entries)
	if err != nil {
		return job, err
	}
	err = s.Store.Update(ctx, func(tx *state.Tx) error {
		if err := find(tx); err != nil {
			return err
		}
		if err := s.lease(tx, &job, wanted); err != nil {
			return err
		}
		// A verdict stands; only work that never reached one is looked at again.
		if job.Phase == state.JobReturned && state.Candidates.Last(tx, job.ID).Fault != "" {
			job.Phase, job.Note = state.JobSealing, ""
		}
		tx.SaveJob(job)
		return nil
	})
	if err != nil {
		return job, err
	}
	return job, s.Tend(ctx)
}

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

// JobReport is a job as it is listed.
type JobReport struct {
	state.Job
	Title string `json:"title"`
	// Lease is "active", "waiting", "unreadable" or "ended", and Scope what it covers.
	Lease string   `json:"lease"`
	Scope []string `json:"scope"`
	// Tree is the maker's, while it exists.
	Tree string `json:"tree,omitempty"`
	// Candidate is the latest commit that was sealed.
	Candidate string   `json:"candidate,omitempty"`
	Changed   []string `json:"changed,omitempty"`
	// Findings are what the last review said.
	Findings string `json:"findings,omitempty"`
	Next     string `json:"next"`
}

// Report returns a job as it is listed.
func (s Shop) Report(tx *state.Tx, job state.Job) JobReport {
	request, _ := tx.Request(job.Request)
	candidate := state.Candidates.Last(tx, job.ID)
	report := JobReport{Job: job, Title: request.Title, Lease: "active", Candidate: candidate.Commit, Changed: candidate.Changed, Next: Next(tx, job)}
	report.Findings = state.Reviews.Last(tx, job.ID).Text
	held, err := leaseOf(job)
	for _, extent := range held {
		report.Scope = append(report.Scope, extent.String())
	}
	switch {
	case !job.Ended.IsZero():
		report.Lease = "ended"
	case err != nil:
		report.Lease = "unreadable"
	case job.Phase.Waiting():
		report.Lease = "waiting"
	}
	if dir := s.tree(job, reconciler.MadeDir).Dir(); exists(dir) {
		report.Tree = dir
	}
	return report
}

// MaxFindings is the longest text of a verdict.
const MaxFindings = 16 << 10

// Judge records the verdict of the review that the actor's turn is. It takes effect
// when the turn ends. Until then it can be made stricter but not milder, since the
// reviewer may run the maker's code, which could call as the reviewer.
func Judge(tx *state.Tx, by Actor, verdict state.Verdict, text string) (state.Review, error) {
	job, _ := tx.JobOfTurn(by.Turn)
	review := state.Reviews.Last(tx, job.ID)
	turn, _ := tx.Message(by.Turn)
	strictness := []state.Verdict{state.Pass, state.Amend, state.Fail}
	switch {
	case job.Phase == state.JobMaking:
		return review, errors.New("a maker cannot judge its own work: end your turn, and another seat will review it")
	case job.Phase != state.JobReviewing || review.Turn != by.Turn || review.Seat != by.Name || turn.Status != state.Running:
		return review, errors.New("this turn is not a review, so there is nothing to give a verdict on: send your opinion as a message")
	case !slices.Contains(strictness, verdict):
		return review, fmt.Errorf("%q is not a verdict: give pass, amend or fail", verdict)
	case slices.Index(strictness, verdict) < slices.Index(strictness, review.Verdict):
		return review, fmt.Errorf("this review has given the verdict %s, which cannot be softened: end your turn", review.Verdict)
	}
	if err := spec.CheckText("the verdict's text", text, MaxFindings); err != nil {
		return review, err
	}
	review.Verdict, review.Text = verdict, text
	state.Reviews.Put(tx, job.ID, review.N, review)
	return review, nil
}
