package verb

import (
	"context"
	"errors"

	"corpus/internal/work"
	"corpus/reconciler"
	"corpus/state"
)

// workVerbs returns the verbs that take a goal to a landed change.
func workVerbs() []Tool {
	return []Tool{
		GoalAdd(), GoalList(), GoalAccept(), BlueprintAdd(), PartAdd(), RequestAdd(), RequestRevise(), RequestList(), Withdraw(),
		Ready(), When(), Story(), Do(), JobStart(), JobList(), JobWiden(), JobCancel(), JobClean(), Verdict(), Land(),
	}
}

func (c Caller) actor() work.Actor { return work.Actor{Name: c.Name, Turn: c.Turn} }

// changingWork returns a verb that is one change to the store.
func changingWork[In, Out any](name, description string, change func(*state.Tx, work.Shop, work.Actor, In) (Out, error)) Verb[In, Out] {
	run := func(ctx context.Context, r *reconciler.Reconciler, c Caller, in In) (out Out, err error) {
		err = r.Store.Update(ctx, func(tx *state.Tx) (err error) {
			out, err = change(tx, work.In(r), c.actor(), in)
			return err
		})
		if err != nil {
			return out, err
		}
		return out, r.Tend(ctx)
	}
	return Verb[In, Out]{Name: name, Description: description, For: Seats | Operators, run: run}
}

// readingWork returns a verb that reads the store. It first catches up, so as not to
// report a job as busy whose process has gone, or as pushed when it has been merged.
func readingWork[In, Out any](name, description string, read func(context.Context, *state.Tx, work.Shop, In) (Out, error)) Verb[In, Out] {
	run := func(ctx context.Context, r *reconciler.Reconciler, c Caller, in In) (out Out, err error) {
		if c.Is != Editors { // An editor's variables are not the operator's.
			work.In(r).Refresh(ctx)
		}
		err = r.Store.View(ctx, func(tx *state.Tx) (err error) {
			out, err = read(ctx, tx, work.In(r), in)
			return err
		})
		return out, err
	}
	return Verb[In, Out]{Name: name, Description: description, For: Anyone, ReadOnly: true, run: run}
}

// WorkID names a goal, a blueprint, a part, a request or a job.
type WorkID struct {
	ID string `json:"id" jsonschema:"its id, or a unique prefix"`
}

// WorkFilter says what to list.
type WorkFilter struct {
	All bool `json:"all,omitempty" jsonschema:"include what has ended"`
}

// Withdraw withdraws what is no longer wanted.
func Withdraw() Verb[WorkID, WorkID] {
	v := changingWork("withdraw", "Withdraw a request, part or blueprint that you added, cancelling its job.",
		func(tx *state.Tx, s work.Shop, by work.Actor, in WorkID) (WorkID, error) {
			open := tx.Jobs(false)
			id, err := work.Withdraw(tx, by, in.ID, s.Now())
			for _, job := range open {
				if job, _ = tx.Job(job.ID); err == nil && !job.Ended.IsZero() {
					err = s.CheckHeard(tx, job)
				}
			}
			return WorkID{id}, err
		})
	withdraw := v.run
	v.run = func(ctx context.Context, r *reconciler.Reconciler, c Caller, in WorkID) (WorkID, error) {
		out, err := withdraw(ctx, r, c, in)
		return out, errors.Join(err, r.RenderBooks(ctx)) // What was moved to a request is owed again.
	}
	return v
}

// When follows an id to what it waits for.
func When() Verb[WorkID, work.Way] {
	return readingWork("when", "Follow a goal, part, request or obligation through its dependencies and carriers to the first thing that has not landed.",
		func(ctx context.Context, tx *state.Tx, s work.Shop, in WorkID) (work.Way, error) {
			return s.When(ctx, tx, in.ID)
		})
}

// Story gathers the record of a piece of work.
func Story() Verb[WorkID, work.Story] {
	return readingWork("story", "Gather all that is on record about a request or a goal: contract, attempts, checks, reviews, landing, findings, cost and gaps.",
		func(_ context.Context, tx *state.Tx, _ work.Shop, in WorkID) (work.Story, error) {
			return work.Tell(tx, in.ID)
		})
}
