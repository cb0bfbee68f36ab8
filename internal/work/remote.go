package work

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"slices"

	"corpus/reconciler"
	"corpus/spec"
	"corpus/state"
)

// source returns the remote whose branch jobs start from, or "" if it is the clone's own.
func source(org spec.Org) string { return cmp.Or(org.Landing.Remote, org.Remote) }

// keep gives a commit a ref of corpus's own, here and where the other machines can fetch it.
func (b bench) keep(ctx context.Context, ref, commit string) error {
	if err := b.repo().Keep(ctx, ref, commit); err != nil || b.roster.Org.Remote == "" {
		return err
	}
	return b.repo().Publish(ctx, b.roster.Org.Remote, ref, commit)
}

// bring fetches a commit that another machine has kept.
func (b bench) bring(ctx context.Context, ref, commit string) error {
	remote := b.roster.Org.Remote
	if remote == "" || commit == "" || b.repo().Has(ctx, commit) {
		return nil
	}
	return b.Locked(ctx, "fetch", func() error {
		found, err := b.repo().Fetch(ctx, remote, ref, ref)
		if err == nil && found != commit {
			err = fmt.Errorf("%s has %s at %s, not %s", remote, short(found), ref, short(commit))
		}
		return err
	})
}

// gather fetches the job's base and its last candidate, if they were made on another machine.
func (b bench) gather(ctx context.Context) error {
	if err := b.bring(ctx, b.candidate.Ref, b.candidate.Commit); err != nil && b.candidate.Remote != b.roster.Org.Remote {
		return fmt.Errorf("the candidate of job %s has not been pushed yet: run `corpus sync` on the machine that sealed it (%w)", b.job.ID, err)
	} else if err != nil {
		return err
	}
	if org := b.roster.Org; org.Remote == "" || b.job.Base == "" || b.repo().Has(ctx, b.job.Base) {
		return nil
	}
	_, err := b.Upstream(ctx, source(b.roster.Org), b.roster.Org.Branch)
	return err
}

// checkSealed returns an error if a job's maker is on one machine, and work on it that no
// candidate holds is on another. Only candidates travel, so that work would be lost.
func checkSealed(tx *state.Tx, job state.Job) error {
	fleet := state.Machines.Get(tx)
	hands, sitting := tx.Confirmed().Roster.Seats[job.Hands]
	if !sitting || len(fleet.Clones) < 2 {
		return nil
	}
	sealed := state.Candidates.Last(tx, job.ID).Attempt
	for _, attempt := range slices.Backward(state.Attempts.Of(tx, job.ID)) {
		turn, _ := tx.Message(attempt.Turn)
		run, ran := tx.Run(turn.Run)
		if !ran {
			continue
		}
		if _, named := fleet.Clones[run.Machine]; !named { // The first machine has taken a name since.
			run.Machine = fleet.Or("")
		}
		if attempt.N <= sealed || run.Machine == fleet.Or(hands.Machine) || fleet.Clones[run.Machine] == "" {
			return nil
		}
		return fmt.Errorf("job %s has unsealed work on machine %s, which %s cannot reach: name a maker there with `corpus job start %s --hands SEAT`, or run `corpus job cancel %[1]s`",
			job.ID, run.Machine, job.Hands, job.Request)
	}
	return nil
}

// receive gives the review of a candidate that was sealed on another machine its tree and its turn.
func (b bench) receive(ctx context.Context) error {
	if _, err := b.furnish(ctx, b.proof(), b.candidate.Commit); err != nil {
		return err
	}
	return b.advance(ctx, func(tx *state.Tx, job *state.Job) error {
		if job.Eyes != b.job.Eyes {
			return errOvertaken
		}
		return b.beginReview(tx, job, b.candidate)
	})
}

// checkRemotes returns an error unless each remote in a landing's record, which nobody has
// signed, is confirmed or set up in this clone. Git would take a command for one.
func (b bench) checkRemotes(ctx context.Context, l state.Landing) error {
	for _, remote := range []string{l.Remote, l.Shared} {
		if !slices.Contains([]string{"", b.roster.Org.Remote, b.roster.Org.Landing.Remote}, remote) && !b.repo().HasRemote(ctx, remote) {
			return fmt.Errorf("a landing of job %s was begun on %q, which is not one of this clone's remotes", b.job.ID, remote)
		}
	}
	return nil
}

// swap moves the branch that a landing is for, provided that it has not moved.
func (b bench) swap(ctx context.Context, l state.Landing) error {
	if l.Shared != "" {
		return b.repo().SwapRemote(ctx, l.Shared, l.Branch, l.Onto, l.Commit)
	}
	return b.repo().Swap(ctx, l.Branch, l.Onto, l.Commit, "corpus: land "+b.job.Request)
}

// pull brings this clone's branch up to a landing on the remote. If it cannot, it says so.
func (b bench) pull(ctx context.Context, l state.Landing, tip string) (note string) {
	ours, err := b.tip(ctx, "", l.Branch)
	behind := false
	if err == nil {
		behind, err = b.repo().Contains(ctx, tip, ours)
	}
	if err == nil && behind && b.repo().Follow(ctx, l.Branch, ours, tip, "corpus: land "+b.job.Request) == nil {
		return ""
	}
	return fmt.Sprintf("It is on %s of %s. The clone on %s has work of its own in the way, so pull it there yourself.", l.Branch, l.Shared, b.Machine)
}

// tidy removes the trees that are here of jobs that another machine has landed. What it
// cannot is left to `corpus job clean`.
func (b bench) tidy(ctx context.Context) {
	if b.roster.Org.Remote == "" {
		return
	}
	homes, _ := os.ReadDir(b.Project.Control(reconciler.JobsDir))
	for _, home := range homes {
		job, err := state.Read(ctx, b.Store, func(tx *state.Tx) state.Job { job, _ := tx.Job(home.Name()); return job })
		if err == nil && job.Phase == state.JobLanded {
			_ = b.Locked(ctx, "tidy", func() error { return b.removeTrees(job) })
		}
	}
}
