package work

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"corpus/internal/git"
	"corpus/internal/orderbook"
	"corpus/reconciler"
	"corpus/spec"
	"corpus/state"
)

// maxRaces is how often a landing begins again because the branch has moved meanwhile.
const maxRaces = 10

// Land puts a request's passed candidate on the branch or, where work lands by pushing,
// on a branch of its own. It returns the receipt, also of a landing that was made before.
// If shown is set, it is the commit that the actor has seen, and no other candidate lands.
func (s Shop) Land(ctx context.Context, by Actor, typed, shown string) (state.Landing, error) {
	b, err := s.claimLanding(ctx, by, typed, shown)
	if err == nil && b.step.ID != "" {
		err = s.Locked(ctx, "land", func() error { return b.land(ctx, by) })
		err = errors.Join(err, s.release(context.WithoutCancel(ctx), b.step))
	}
	if err != nil {
		return state.Landing{}, err
	}
	return state.Read(ctx, s.Store, func(tx *state.Tx) state.Landing { return state.Landings.Last(tx, b.job.ID) })
}

// claimLanding waits until no other process acts for the job. It claims no step if the request has landed.
// The claim fixes the candidate, since a job that is landing can be neither revised nor sealed.
func (s Shop) claimLanding(ctx context.Context, by Actor, typed, shown string) (b bench, err error) {
	err = s.Await(ctx, state.Work, func() (done bool, err error) {
		unsettled := s.Tend(ctx)
		err = s.Store.Update(ctx, func(tx *state.Tx) error {
			if by.Name != spec.Operator && !slices.Contains(tx.Confirmed().Roster.Org.Landing.Seats, by.Name) {
				return fmt.Errorf("%s is not among org.landing.seats, so it cannot land: tell the operator that the request is ready", by.Name)
			}
			job, err := FindJob(tx, typed)
			if err != nil {
				return err
			}
			if b = s.bench(tx, state.Step{Job: job.ID}); shown != "" && shown != b.candidate.Commit {
				return fmt.Errorf("%s is not the latest candidate of request %s, so nothing has landed: read it again", short(shown), job.Request)
			}
			if done = job.Phase == state.JobLanded; done {
				return nil
			}
			if job.Phase != state.JobLanding && job.Phase != state.JobPushed {
				if _, err := passOf(tx, job); err != nil {
					return err
				}
			}
			job.Phase = state.JobLanding
			if b.step, done, err = s.ClaimStep(tx, job); done {
				b.job = tx.SaveJob(job)
			}
			return err
		})
		if done {
			return true, err
		}
		return false, cmp.Or(err, unsettled)
	})
	return b, err
}

// passOf returns the review that allows a job to land: a pass of its last candidate,
// against the request as it now stands, by a seat that had no hand in it.
func passOf(tx *state.Tx, job state.Job) (state.Review, error) {
	request, _ := tx.Request(job.Request)
	review := state.Reviews.Last(tx, job.ID)
	switch {
	case request.Status != state.RequestOpen:
		return review, checkWanted(request)
	case job.Phase != state.JobPassed && job.Phase != state.JobLanding || review.Verdict != state.Pass || review.Commit != state.Candidates.Last(tx, job.ID).Commit:
		return review, fmt.Errorf("request %s cannot land yet. %s", request.ID, Next(tx, job))
	case review.Revision != request.Revision:
		return review, fmt.Errorf("revision %d of request %s passed, and it is now at revision %d: run `corpus job start %[2]s`", review.Revision, request.ID, request.Revision)
	case slices.Contains(authors(tx, request.ID), review.Seat):
		return review, fmt.Errorf("%s is among the authors of request %s, so its pass does not count", review.Seat, request.ID)
	}
	return review, nil
}

// land is called with the step and the lock held. However it goes, what happened is read from git.
func (b bench) land(ctx context.Context, by Actor) error {
	lasting := context.WithoutCancel(ctx)
	for range maxRaces {
		if begun, err := b.resume(ctx, true); begun || err != nil {
			return err
		}
		landing, err := b.try(ctx, by)
		if err == nil {
			return nil
		}
		if landing.Status == state.LandingIntended && landing.Remote == "" && ctx.Err() == nil {
			if tip, _ := b.tip(ctx, landing.Shared, landing.Branch); tip != landing.Onto && tip != "" {
				continue
			}
		}
		if unsettled := b.settle(lasting); !errors.Is(unsettled, errOvertaken) {
			err = errors.Join(err, unsettled)
		}
		return err
	}
	return errors.Join(fmt.Errorf("the branch moved during each of %d tries, so nothing has landed: land it again", maxRaces), b.settle(lasting))
}

// try makes one landing, and returns it as far as it got.
func (b bench) try(ctx context.Context, by Actor) (l state.Landing, err error) {
	var message string
	err = b.Store.View(ctx, func(tx *state.Tx) error {
		review, err := passOf(tx, b.job)
		org := b.roster.Org
		l = state.Landing{
			N: state.Landings.Last(tx, b.job.ID).N + 1, By: by.Name, Status: state.LandingRefused,
			Candidate: review.Commit, Branch: org.Branch, Remote: org.Landing.Remote, At: b.Now().UTC(),
		}
		if l.Remote == "" {
			l.Shared = org.Remote
		}
		makers := slices.Compact(slices.Sorted(slices.Values(authors(tx, b.job.Request))))
		message = commitMessage(b.job, b.request, makers, "Corpus-Reviewer: "+review.Seat, "Corpus-Candidate: "+review.Commit)
		return err
	})
	if err != nil {
		return l, err
	}
	if err := b.rehearse(ctx, &l, message); err != nil {
		l.Note = err.Error()
		return l, errors.Join(fmt.Errorf("request %s has not landed: %w%s", b.job.Request, err, outputs(l.Checks)), b.record(ctx, l))
	}
	if l.Status = state.LandingIntended; l.Remote != "" {
		l.Head = headName(b.job, b.request)
	}
	if err := b.record(ctx, l); err != nil {
		return l, err
	}
	if l.Remote != "" {
		if err := b.repo().Push(ctx, l.Remote, l.Commit, l.Head); err != nil {
			return l, err
		}
		return l, b.announce(ctx, l)
	}
	if err := b.swap(ctx, l); err != nil {
		return l, err
	}
	return l, b.finish(context.WithoutCancel(ctx), l, l.Commit)
}

func (b bench) record(ctx context.Context, l state.Landing) error {
	return b.Store.Write(context.WithoutCancel(ctx), func(tx *state.Tx) { state.Landings.Put(tx, b.job.ID, l.N, l) })
}

// finish carries a landing that is on the branch to the checkouts, and writes the receipt.
func (b bench) finish(ctx context.Context, l state.Landing, tip string) error {
	if l.Shared != "" {
		l.Note = b.pull(ctx, l, tip)
		return b.receipt(ctx, l)
	}
	checkouts, err := b.repo().Attached(ctx, l.Branch)
	if err != nil {
		return err
	}
	var notes []string
	for _, checkout := range checkouts {
		if err := git.Carry(ctx, checkout, l.Onto, tip); err != nil {
			notes = append(notes, fmt.Sprintf("The checkout %s may not have the change. Before you commit there, set aside your own edits and any half-written file, and run `git read-tree -m -u %s HEAD` (%v).",
				checkout, short(l.Onto), err))
		}
	}
	l.Note = strings.Join(notes, "\n")
	return b.receipt(ctx, l)
}

// receipt ends the job, its lease and its request, in one commit.
func (b bench) receipt(ctx context.Context, l state.Landing) error {
	err := b.advance(ctx, func(tx *state.Tx, job *state.Job) error {
		l.Status, l.At = state.LandingDone, b.Now().UTC()
		if last := state.Landings.Last(tx, job.ID); last.N != l.N { // The receipt is always the last record.
			l.N = last.N + 1
		}
		state.Landings.Put(tx, job.ID, l.N, l)
		job.Phase, job.Note, job.Ended = state.JobLanded, "", b.Now()
		tx.CloseRequest(job.Request, state.RequestLanded)
		orderbook.Completed(tx, job.Request, job.Ended)
		reconciler.MovedOn(tx, *job, job.Ended)
		if l.Note != "" {
			reconciler.Notify(tx, "", reconciler.Clip(fmt.Sprintf("Request %s has landed. %s", job.Request, l.Note)), b.Now())
		}
		return nil
	})
	if err == nil {
		_ = b.removeTrees(b.job) // `corpus job clean` reports what remains.
	}
	return err
}

// resume looks whether an earlier intent was carried out after all, and if so goes on
// from there. Only a caller who is asking again has the declared command run again.
func (b bench) resume(ctx context.Context, again bool) (begun bool, err error) {
	landings, err := state.Read(ctx, b.Store, func(tx *state.Tx) []state.Landing { return state.Landings.Of(tx, b.job.ID) })
	if err != nil {
		return false, err
	}
	for _, l := range slices.Backward(landings) {
		if l.Status == state.LandingRefused {
			continue
		}
		if err := b.checkRemotes(ctx, l); err != nil {
			return false, err
		}
		switch {
		case l.Status == state.LandingPushed:
			return true, b.follow(ctx, l, again)
		case l.Remote != "":
			if tip, err := b.repo().RemoteTip(ctx, l.Remote, l.Head); err != nil {
				return false, err
			} else if tip == l.Commit {
				return true, b.announce(ctx, l)
			}
		default:
			tip, err := b.tip(ctx, l.Shared, l.Branch)
			if err != nil {
				return false, err
			}
			if landed, err := b.repo().Contains(ctx, tip, l.Commit); err != nil {
				return false, err
			} else if landed {
				return true, b.finish(ctx, l, tip)
			}
		}
		if l.Status == state.LandingIntended {
			l.Status = state.LandingAbandoned
			err = errors.Join(err, b.record(ctx, l))
		}
	}
	return false, err
}

// settle ends a landing that nobody is making any more: it has happened, or it has not.
func (b bench) settle(ctx context.Context) error {
	if begun, err := b.resume(ctx, false); begun || err != nil {
		return err
	}
	return b.advance(ctx, func(tx *state.Tx, job *state.Job) error {
		if request, _ := tx.Request(job.Request); request.Status == state.RequestWithdrawn {
			reconciler.CancelJob(tx, *job, "its request was withdrawn", b.Now())
		}
		job.Phase = state.JobPassed
		return nil
	})
}
