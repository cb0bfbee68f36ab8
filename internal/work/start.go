package work

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"corpus/internal/scope"
	"corpus/reconciler"
	"corpus/spec"
	"corpus/state"
)

// Order says how to start a job.
type Order struct {
	By Actor
	// Request names the request, unless New is one to add along with its job.
	Request string
	New     *state.Request
	// Hands and Eyes replace the request's.
	Hands, Eyes string
	// Past lets the job overlap leases that are only waiting.
	Past bool
	// MayAssign returns a refusal unless the actor may give work to the seat.
	MayAssign func(roster spec.Roster, seat string) error
}

// admit returns the job that an order would start or go on with, or why it may not.
func admit(tx *state.Tx, r state.Request, o Order) (job state.Job, err error) {
	if err := cmp.Or(checkWanted(r), checkOpen(tx, r.Part), checkStandIns(r, o)); err != nil {
		return job, err
	}
	if waits := open(tx, needsOf(tx, r)); len(waits) > 0 {
		return job, fmt.Errorf("request %s needs %s to land first: see `corpus when %[1]s`", r.ID, some(waits))
	}
	job, exists := tx.OpenJob(r.ID)
	if exists {
		if err := o.By.mayChange("job "+job.ID, job.Coordinator); err != nil {
			return job, err
		}
		revised := job.Revision != r.Revision && (job.Phase == state.JobPassed || job.Phase == state.JobReturned)
		if job.Phase != state.JobParked && !revised {
			return job, fmt.Errorf("request %s has job %s already. %s", r.ID, job.ID, Next(tx, job))
		}
	}
	job.Request, job.Coordinator, job.Cause, job.Past = r.ID, o.By.Name, o.By.Turn, o.Past
	if job.Hands, job.Eyes, err = pair(tx, cmp.Or(o.Hands, r.Hands, job.Hands), cmp.Or(o.Eyes, r.Eyes, job.Eyes)); err != nil {
		return job, err
	}
	if o.MayAssign != nil {
		err = o.MayAssign(tx.Confirmed().Roster, job.Hands)
	}
	return job, cmp.Or(checkSeats(tx, job), err, checkSealed(tx, job))
}

// errRehearsed rolls back a transaction that was only a trial.
var errRehearsed = errors.New("rehearsed")

// Start takes a request's lease and sets its job going, or goes on with a job that is
// parked or whose request has been revised.
func (s Shop) Start(ctx context.Context, o Order) (state.Job, error) {
	s.Refresh(ctx)
	// What needs git or a plugin is done between a rehearsal and the real thing.
	var b bench
	err := s.Store.Update(ctx, func(tx *state.Tx) (err error) {
		b, err = s.enter(tx, o)
		return cmp.Or(err, errRehearsed)
	})
	if !errors.Is(err, errRehearsed) {
		return state.Job{}, err
	}
	if err := cmp.Or(b.checkStartable(ctx), s.checkHosts(ctx, b.roster, b.job)); err != nil {
		return state.Job{}, err
	}
	base, entries := b.job.Base, scopeOf(b.job, b.request)
	if base == "" {
		if base, err = s.tip(ctx, source(b.roster.Org), b.roster.Org.Branch); err != nil {
			return state.Job{}, err
		}
	} else if err := b.gather(ctx); err != nil {
		return state.Job{}, err
	}
	wanted, err := s.survey(ctx, base, entries)
	if err != nil {
		return state.Job{}, err
	}
	o.Hands, o.Eyes = b.job.Hands, b.job.Eyes
	err = s.Store.Update(ctx, func(tx *state.Tx) (err error) {
		if b, err = s.enter(tx, o); err != nil {
			return err
		}
		if !slices.Equal(entries, scopeOf(b.job, b.request)) {
			return errors.New("the scope has just been changed: start it again")
		}
		return s.begin(tx, &b, base, wanted)
	})
	if err != nil {
		return state.Job{}, err
	}
	return b.job, s.Tend(ctx)
}

// enter finds or adds an order's request, and admits its job.
func (s Shop) enter(tx *state.Tx, o Order) (b bench, err error) {
	if b.Shop, b.roster, b.placement = s, tx.Confirmed().Roster, s.Placement(tx); o.New != nil {
		b.request, err = AddRequest(tx, o.By, *o.New, s.Now())
	} else {
		b.request, err = FindRequest(tx, o.Request)
	}
	if err == nil {
		b.job, err = admit(tx, b.request, o)
	}
	return b, err
}

func (s Shop) begin(tx *state.Tx, b *bench, base string, wanted scope.Scope) error {
	job := &b.job
	if len(wanted) == 0 && job.ID != "" { // It holds what it has touched.
		wanted, _ = leaseOf(*job) // Sealing leases it again.
	}
	if err := s.lease(tx, job, wanted); err != nil {
		return err
	}
	switch {
	case job.ID == "":
		job.Base, job.Began, job.Phase, job.Facts = base, s.Now(), state.JobPreparing, earlierWork(tx, job.Request)
	case job.Phase == state.JobParked && (job.Revision == b.request.Revision || job.Resume == state.JobLanding):
		job.Phase = job.Resume
	default:
		job.Phase, job.Facts = state.JobPreparing, "The request has been revised. Your tree is as you left it.\n\n"+job.Facts
	}
	if job.Phase == state.JobPreparing {
		job.Revision = b.request.Revision
	}
	if job.Note = ""; b.request.Hands != "" || b.request.Eyes != "" {
		b.request.Hands, b.request.Eyes = job.Hands, job.Eyes
		tx.SaveRequest(b.request, b.request.Contract.Contract, job.Coordinator, s.Now())
	}
	state.Down(s.Machine).Set(tx, state.Down(s.Machine).Get(tx) && job.Coordinator != spec.Operator)
	*job = tx.SaveJob(*job)
	reconciler.MovedOn(tx, *job, s.Now())
	return nil
}

// earlierWork tells a new job's maker of the last candidate of the job before, if there was one.
func earlierWork(tx *state.Tx, request string) string {
	for _, job := range slices.Backward(tx.JobsFor(request)) {
		if last := state.Candidates.Last(tx, job.ID); len(last.Changed) > 0 {
			return fmt.Sprintf("An earlier job on this request did not land. If its work is of use, `git cherry-pick %s` brings it in.", last.Commit)
		}
	}
	return ""
}

// couldStart returns what would stop a new job on a request. It puts the tests of [Shop.Start],
// but for those of the starter's own variables and of git, which may need the network.
func (s Shop) couldStart(ctx context.Context, tx *state.Tx, r state.Request) error {
	if _, ok := tx.OpenJob(r.ID); ok {
		return errors.New("it has a job")
	}
	job, err := admit(tx, r, Order{})
	if err != nil {
		return err
	}
	wanted, err := s.readScope(r.Scope)
	if err != nil {
		return err
	}
	if err := s.lease(tx, &job, wanted); err != nil { // The job is not saved, so nothing is held.
		return err
	}
	return s.checkHosts(ctx, tx.Confirmed().Roster, job)
}

// Ready returns the requests that could start, oldest first.
func (s Shop) Ready(ctx context.Context, tx *state.Tx) []state.Request {
	return slices.DeleteFunc(tx.Requests(false), func(r state.Request) bool { return s.couldStart(ctx, tx, r) != nil })
}
