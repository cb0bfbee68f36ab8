package work

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"slices"

	"corpus/internal/scope"
	"corpus/spec"
	"corpus/state"
)

// readScope reads a scope against the project, which says what names are folders.
func (s Shop) readScope(entries []string) (scope.Scope, error) {
	extents, err := spec.ParseScope(entries)
	for i, e := range extents {
		if info, err := os.Lstat(s.Project.Resolve("./" + e.Path)); err == nil && info.IsDir() {
			extents[i].Folder = e.Section == ""
		}
	}
	return extents, err
}

// survey is readScope that also finds which sections lie within one another at the commit.
func (s Shop) survey(ctx context.Context, commit string, entries []string) (scope.Scope, error) {
	extents, err := s.readScope(entries)
	for i, e := range extents {
		if e.Section != "" {
			text, err := s.repo().File(ctx, commit, e.Path)
			if err != nil {
				return nil, err
			}
			extents[i].Shares = scope.Shares(e.Path, text, e.Section)
		}
	}
	return extents, err
}

// leaseOf returns the scope that a job holds.
func leaseOf(job state.Job) (held scope.Scope, err error) {
	if err := json.Unmarshal([]byte(job.Lease), &held); err != nil {
		return nil, fmt.Errorf("the lease of job %s cannot be read, so it may cover anything: end it with `corpus job cancel %[1]s`", job.ID)
	}
	return held, nil
}

// checkOwns returns an error if some of a scope is another seat's standing lease.
func checkOwns(roster spec.Roster, hands string, wanted scope.Scope) error {
	for _, name := range spec.Names(roster.Seats) {
		for _, folder := range roster.Seats[name].Owns {
			if ours, overlap := (scope.Scope{{Path: folder, Folder: true}}).Overlap(wanted); overlap && name != hands {
				return fmt.Errorf("%s overlaps %s, which the seat %s owns: leave that out, or give the job to %[3]s", ours, folder, name)
			}
		}
	}
	return nil
}

// checkFree returns an error, naming the holder, unless a job may lease a scope.
func checkFree(tx *state.Tx, job state.Job, wanted scope.Scope) error {
	if len(wanted) == 0 {
		return nil
	}
	for _, other := range tx.Jobs(false) {
		if other.ID == job.ID {
			continue
		}
		held, err := leaseOf(other)
		if err != nil {
			return err
		}
		theirs, overlap := wanted.Overlap(held)
		if !overlap || job.Past && other.Phase.Waiting() {
			continue
		}
		remedy := "wait until it has landed, or cancel it"
		if other.Phase.Waiting() {
			remedy = "it is only waiting, so land or cancel it, or the operator can start with --past"
		}
		return fmt.Errorf("%s is leased to job %s (request %s, made by %s, %s): %s", theirs, other.ID, other.Request, other.Hands, other.Phase, remedy)
	}
	return checkOwns(tx.Confirmed().Roster, job.Hands, wanted)
}

// checkReleased returns an error if a scope overlaps that of a job which has ended, but
// may still be at work on a machine that is silent.
func (s Shop) checkReleased(tx *state.Tx, wanted scope.Scope) error {
	for _, other := range tx.Lingering() {
		held, unread := leaseOf(other)
		if _, overlap := wanted.Overlap(held); overlap || unread != nil {
			if err := s.CheckHeard(tx, other); err != nil {
				return err
			}
		}
	}
	return nil
}

// lease makes a job hold a scope in place of the one that it has. The caller saves
// the job, in the same transaction. A job that is at work keeps what it holds already;
// one that has been waiting may have been passed, and must find all of it free.
func (s Shop) lease(tx *state.Tx, job *state.Job, wanted scope.Scope) error {
	fresh := slices.Clone(wanted)
	if held, err := leaseOf(*job); err == nil && !job.Phase.Waiting() {
		has := map[string]bool{}
		for _, extent := range held {
			has[extent.String()] = true
		}
		fresh = slices.DeleteFunc(fresh, func(e spec.Extent) bool { return has[e.String()] })
	}
	if err := cmp.Or(checkFree(tx, *job, fresh), s.checkReleased(tx, fresh)); err != nil {
		return err
	}
	text, err := json.Marshal(wanted)
	job.Lease = string(text)
	return err
}

// scopeOf returns the entries of a job's scope. With none, it may touch what is free.
func scopeOf(job state.Job, request state.Request) []string {
	return slices.Concat(request.Scope, job.Widened)
}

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
