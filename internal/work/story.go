package work

import (
	"fmt"
	"slices"
	"time"

	"corpus/state"
)

// maxFindings is how many of the findings about one thing a story holds.
const maxFindings = 100

// Story is all that is on record about a goal, a blueprint, a part or a request. It
// draws no conclusion.
type Story struct {
	ID string `json:"id"`
	// Outline, DoneWhen and Acceptance are set unless the story is a request's.
	Outline    *Outline          `json:"outline,omitempty"`
	DoneWhen   string            `json:"doneWhen,omitempty"`
	Acceptance *state.Acceptance `json:"acceptance,omitempty"`
	Requests   []RequestStory    `json:"requests"`
	Findings   []state.Finding   `json:"findings,omitempty"`
	Cost       state.Spend       `json:"cost"`
	Gaps       []string          `json:"gaps"`
}

// RequestStory is one request's part of a [Story].
type RequestStory struct {
	state.Request
	Revisions []state.Contract `json:"revisions"`
	Jobs      []JobStory       `json:"jobs"`
	Findings  []state.Finding  `json:"findings"`
	Cost      state.Spend      `json:"cost"`
	// Gaps names the evidence that is missing.
	Gaps []string `json:"gaps"`
}

// JobStory is one job's part of a [RequestStory].
type JobStory struct {
	state.Job
	Attempts   []Launch        `json:"attempts"`
	Candidates []state.Sealed  `json:"candidates"`
	Reviews    []state.Review  `json:"reviews"`
	Landings   []state.Landing `json:"landings"`
}

// Launch is an attempt with the witness of its start: the run that took the turn.
type Launch struct {
	state.Attempt
	Run        string       `json:"run,omitempty"`
	Supervisor int          `json:"supervisor,omitempty"`
	Model      string       `json:"model,omitempty"`
	Began      time.Time    `json:"began,omitzero"`
	Status     state.Status `json:"status"`
	Error      string       `json:"error,omitempty"`
}

// Tell gathers the story of whatever an id names.
func Tell(tx *state.Tx, typed string) (Story, error) {
	id, err := resolve("goal, request or job", typed, tx.RequestIDs, tx.JobIDs, tx.AimIDs)
	if err != nil {
		return Story{}, err
	}
	story := Story{ID: id, Requests: []RequestStory{}, Gaps: []string{}}
	aim, isAim := tx.Aim(id)
	if !isAim {
		request, err := FindRequest(tx, id)
		story.add(requestStory(tx, request))
		story.ID, story.Gaps = request.ID, story.Requests[0].Gaps
		return story, err
	}
	story.Outline, story.DoneWhen = new(outline(tx, id)), aim.DoneWhen
	story.gather(tx, *story.Outline)
	if acceptance := state.Acceptances.Last(tx, id); !acceptance.At.IsZero() {
		story.Acceptance = &acceptance
	} else if aim.Kind == state.Goal {
		story.Gaps = append(story.Gaps, "The operator has not accepted the goal.")
	}
	return story, nil
}

func (s *Story) add(r RequestStory) {
	s.Requests, s.Cost = append(s.Requests, r), s.Cost.Plus(r.Cost)
}

func (s *Story) gather(tx *state.Tx, o Outline) {
	if request, ok := tx.Request(o.ID); ok {
		if s.add(requestStory(tx, request)); request.Status == state.RequestOpen {
			s.Gaps = append(s.Gaps, fmt.Sprintf("Request %s has not landed.", o.ID))
		}
		return
	}
	s.Findings = append(s.Findings, tx.Findings(o.ID, maxFindings)...)
	if o.Status != "withdrawn" && len(below(tx, o.ID)) == 0 {
		s.Gaps = append(s.Gaps, fmt.Sprintf("Nothing delivers the %s %s.", o.Kind, o.ID))
	}
	for _, next := range o.Below {
		s.gather(tx, next)
	}
}

func requestStory(tx *state.Tx, r state.Request) RequestStory {
	story := RequestStory{Request: r, Revisions: state.Contracts.Of(tx, r.ID), Jobs: []JobStory{}, Findings: []state.Finding{}}
	anyUnpriced, subjects := false, []string{r.ID}
	for _, job := range tx.JobsFor(r.ID) {
		told := JobStory{Job: job, Candidates: state.Candidates.Of(tx, job.ID), Reviews: state.Reviews.Of(tx, job.ID), Landings: state.Landings.Of(tx, job.ID)}
		for _, attempt := range state.Attempts.Of(tx, job.ID) {
			turn, _ := tx.Message(attempt.Turn)
			run, _ := tx.Run(turn.Run)
			told.Attempts = append(told.Attempts, Launch{attempt, run.ID, run.Process.PID, run.Model, turn.Began, turn.Status, turn.Error})
		}
		cost, unpriced := tx.JobCost(job)
		story.Jobs, story.Cost, anyUnpriced = append(story.Jobs, told), story.Cost.Plus(cost), anyUnpriced || unpriced
		if subjects = append(subjects, job.ID); job.Phase == state.JobLanded {
			subjects = append(subjects, last(told.Landings).Commit, short(last(told.Landings).Commit))
		}
	}
	for _, subject := range subjects {
		for _, finding := range tx.Findings(subject, maxFindings) {
			if !slices.ContainsFunc(story.Findings, func(f state.Finding) bool { return f.ID == finding.ID }) {
				story.Findings = append(story.Findings, finding)
			}
		}
	}
	if story.Gaps = story.gaps(); anyUnpriced {
		story.Gaps = append(story.Gaps, "Some of the tokens have no known price, so the cost in dollars is too low.")
	}
	return story
}

func last[T any](records []T) (record T) {
	if len(records) > 0 {
		record = records[len(records)-1]
	}
	return record
}

func (s RequestStory) gaps() []string {
	if len(s.Jobs) == 0 {
		return []string{"No job has been started."}
	}
	job := last(s.Jobs)
	candidate, review, landing := last(job.Candidates), last(job.Reviews), last(job.Landings)
	passed := review.Verdict == state.Pass && review.Commit == candidate.Commit
	observed := slices.ContainsFunc(s.Findings, func(f state.Finding) bool { return !f.At.Before(landing.At.Truncate(time.Millisecond)) })
	gaps := []string{}
	for _, gap := range []struct {
		is   bool
		text string
	}{
		{candidate.N == 0, "No candidate has been sealed."},
		{candidate.N > 0 && len(candidate.Checks) == 0, "No check has been run on the last candidate."},
		{candidate.N > 0 && !passed, "No review has passed the last candidate."},
		{passed && review.Revision != s.Revision, "The pass was given against an earlier revision."},
		{s.Status != state.RequestLanded, "It has not landed."},
		{landing.Status == state.LandingDone && landing.Remote == "" && landing.Onto != job.Base, "The branch had moved, and nobody reviewed the merged result."},
		{landing.Status == state.LandingDone && landing.Remote != "", "It was merged on the remote, where corpus ran no check."},
		{landing.Status == state.LandingDone && !observed, "No finding records how it has done since it landed."},
	} {
		if gap.is {
			gaps = append(gaps, gap.text)
		}
	}
	return gaps
}
