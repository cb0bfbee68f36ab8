// Package work takes a request to a reviewed, tested, landed change: it leases the
// scope, prepares the trees, seals and checks what a maker leaves, has it reviewed,
// and lands it. Models make and judge; every other step is code.
package work

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"corpus/internal/git"
	"corpus/internal/prefix"
	"corpus/reconciler"
	"corpus/spec"
	"corpus/state"
)

// MaxAmendments is how often work on one revision of a request goes back to a maker.
const MaxAmendments = 2

// Shop does an organisation's work on this machine.
type Shop struct{ *reconciler.Reconciler }

// In returns an organisation's shop.
func In(r *reconciler.Reconciler) Shop { return Shop{r} }

func (s Shop) repo() git.Repo { return git.Repo{Project: s.Project.Main()} }

// Actor is the operator, or a seat and the turn in which it acts.
type Actor struct {
	Name string
	Turn int64
}

// mayChange returns a refusal unless the actor is the operator or the owner.
func (a Actor) mayChange(what, owner string) error {
	if a.Name == spec.Operator || a.Name == owner {
		return nil
	}
	return fmt.Errorf("%s is for %s to change: send a message that says what you need", what, owner)
}

// resolve returns the id of the work that was meant, given how to find each sort that it may be.
func resolve(what, typed string, finders ...func(typed string) []string) (string, error) {
	var ids []string
	for _, find := range finders {
		ids = append(ids, find(typed)...)
	}
	return prefix.Resolve(typed, ids, fmt.Errorf("there is no %s %q: `corpus request list --all` and `corpus goal list` show the ids", what, typed))
}

// FindRequest returns the request that an id names: its own, a job's, or that of the part that it delivers.
func FindRequest(tx *state.Tx, typed string) (state.Request, error) {
	id, err := resolve("request", typed, tx.RequestIDs, tx.JobIDs, tx.AimIDs)
	if err != nil {
		return state.Request{}, err
	}
	if job, ok := tx.Job(id); ok {
		id = job.Request
	}
	if request, ok := tx.Request(id); ok {
		return request, nil
	}
	if requests := deliverers(tx, id); len(requests) == 1 {
		return requests[0], nil
	}
	return state.Request{}, fmt.Errorf("%s is not delivered by exactly one request: see `corpus story %[1]s`", id)
}

// deliverers returns a part's requests that have not been withdrawn.
func deliverers(tx *state.Tx, part string) []state.Request {
	return slices.DeleteFunc(tx.RequestsFor(part), func(r state.Request) bool { return r.Status == state.RequestWithdrawn })
}

// FindJob returns the job that an id names, or else the latest of the request that it names.
func FindJob(tx *state.Tx, typed string) (state.Job, error) {
	request, err := FindRequest(tx, typed)
	if err != nil {
		return state.Job{}, err
	}
	jobs := tx.JobsFor(request.ID)
	if i := slices.IndexFunc(jobs, func(j state.Job) bool { return strings.HasPrefix(j.ID, typed) }); i >= 0 {
		return jobs[i], nil
	}
	if len(jobs) == 0 {
		return state.Job{}, fmt.Errorf("request %s has no job: run `corpus job start %[1]s`", request.ID)
	}
	return jobs[len(jobs)-1], nil
}

// findOpenJob is FindJob for a change that only the job's coordinator or the operator may make.
func findOpenJob(tx *state.Tx, by Actor, typed string) (state.Job, error) {
	job, err := FindJob(tx, typed)
	switch {
	case err != nil:
		return job, err
	case !job.Ended.IsZero():
		return job, fmt.Errorf("job %s has ended: it was %s", job.ID, job.Phase)
	case job.Phase == state.JobLanding:
		return job, fmt.Errorf("job %s is being landed: `corpus land %s` waits for the outcome", job.ID, job.Request)
	}
	return job, by.mayChange("job "+job.ID, job.Coordinator)
}

// authors returns every seat that has had a hand in a request. A later job can build
// on an earlier one's candidate, so they all count.
func authors(tx *state.Tx, request string) (seats []string) {
	for _, job := range tx.JobsFor(request) {
		seats = append(seats, makers(tx, job)...)
	}
	return seats
}

// makers returns the seats that have had, or may yet have, a turn in a job's tree.
func makers(tx *state.Tx, job state.Job) (seats []string) {
	for _, attempt := range state.Attempts.Of(tx, job.ID) {
		if turn, _ := tx.Message(attempt.Turn); turn.Attempts > 0 || turn.Ended.IsZero() {
			seats = append(seats, attempt.Seat)
		}
	}
	return seats
}

// checkSeats returns an error unless the job's hands may make it and its eyes review it.
func checkSeats(tx *state.Tx, job state.Job) error {
	if slices.Contains(authors(tx, job.Request), job.Eyes) {
		return fmt.Errorf("%s has worked on this request, so it cannot review it: name other eyes", job.Eyes)
	}
	return cmp.Or(tx.Confirmed().Roster.CheckPair(job.Hands, job.Eyes), checkFamilies(tx, job))
}

// tip returns the end of the branch that jobs start from and land on.
func (s Shop) tip(ctx context.Context, remote, branch string) (tip string, err error) {
	switch {
	case branch == "":
		return "", errors.New("there is no branch for jobs to land on: declare org.branch, and run `corpus apply`")
	case remote != "":
		return s.Upstream(ctx, remote, branch)
	}
	if tip, err = s.repo().Resolve(ctx, "refs/heads/"+branch); err != nil && ctx.Err() == nil {
		err = fmt.Errorf("the branch %s has no commit for jobs to start from: make one, or change org.branch (%w)", branch, err)
	}
	return tip, err
}

func short(commit string) string { return reconciler.Short(commit) }

// some lists the first few of many.
func some(items []string) string {
	const few = 20
	if len(items) > few {
		return fmt.Sprintf("%s and %d more", strings.Join(items[:few], ", "), len(items)-few)
	}
	return strings.Join(items, ", ")
}
