package work

import (
	"fmt"
	"slices"
	"strings"

	"corpus/internal/prefix"
	"corpus/state"
)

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
