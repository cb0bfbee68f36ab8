package work

import (
	"fmt"

	"corpus/reconciler"
	"corpus/state"
)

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

// Next says what a job waits for.
func Next(tx *state.Tx, job state.Job) string {
	request, _ := tx.Request(job.Request)
	switch {
	case job.Phase == state.JobMaking:
		return fmt.Sprintf("It is with its maker, %s.", job.Hands)
	case job.Phase == state.JobReviewing:
		return fmt.Sprintf("It is with its reviewer, %s.", job.Eyes)
	case job.Phase == state.JobPushed:
		landing := state.Landings.Last(tx, job.ID)
		return fmt.Sprintf("It is pushed as %s, and lands once it is merged into %s on %s.", landing.Head, landing.Branch, landing.Remote)
	case !job.Phase.Waiting():
		return fmt.Sprintf("It is %s.", job.Phase)
	case job.Phase == state.JobParked:
		return fmt.Sprintf("It is parked. Put right the cause, then `corpus job start %s`.", job.Request)
	case job.Revision != request.Revision:
		return fmt.Sprintf("Its request has been revised since: `corpus job start %s`.", job.Request)
	case job.Phase == state.JobPassed:
		return fmt.Sprintf("It has passed its review: `corpus land %s`.", job.Request)
	default:
		return fmt.Sprintf("It has not passed. Revise the request and start it again, or widen or cancel the job; see `corpus story %s`.", job.Request)
	}
}
