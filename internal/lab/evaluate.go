package lab

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"

	"corpus/internal/git"
	"corpus/internal/paired"
	"corpus/internal/project"
	"corpus/spec"
	"corpus/state"
)

// Evaluate runs the trials of a campaign that have no evidence yet, and concludes it.
// It tells progress of each. If it is cut short, calling it again goes on from there.
func (l Lab) Evaluate(ctx context.Context, id string, progress func(done, of int, e Evidence)) error {
	var c campaign
	var vetoed bool
	err := l.Store.View(ctx, func(tx *state.Tx) (err error) {
		if c, err = findCampaign(tx, id); err == nil && c.candidate == nil {
			return errors.New("the campaign has no candidate: run `corpus campaign prepare` first")
		} else if err == nil {
			vetoed = len(c.leaks(tx)) > 0 // No trial could change that, so none is paid for.
		}
		return err
	})
	if err != nil || c.recommendation != nil {
		return err
	}
	lock := flock.New(l.Project.State("campaign-" + c.ID + ".lock"))
	if locked, err := lock.TryLock(); !locked {
		return errors.Join(errors.New("the campaign is being evaluated already: see `corpus campaign report`"), err)
	}
	defer lock.Close()
	c, err = state.Read(ctx, l.Store, c.open)
	if err := errors.Join(err, l.begin(ctx)); err != nil {
		return err
	}
	for _, trial := range c.Order {
		if _, done := c.evidence[trial]; done || vetoed || c.recommendation != nil {
			continue
		}
		e, err := l.try(ctx, c, trial)
		if errors.Is(err, errSpent) {
			break
		} else if err != nil {
			return fmt.Errorf("%w; `corpus campaign evaluate` goes on from trial %d of %d", err, len(c.evidence)+1, len(c.Order))
		}
		c.evidence[trial] = e
		progress(len(c.evidence), len(c.Order), e)
	}
	return l.Store.Write(ctx, c.conclude)
}

// attempt is one trial in progress.
type attempt struct {
	Lab
	campaign
	trial Trial
	// bench holds its tree, and what the scorers read.
	key, bench string
}

func (a attempt) tree() string { return filepath.Join(a.bench, "tree") }

// try runs one trial in a clean tree, scores it and keeps the evidence.
func (l Lab) try(ctx context.Context, c campaign, trial Trial) (e Evidence, err error) {
	// A trial that was left unscored waits too, or its evidence would record a change that it never met.
	if err := l.Store.View(ctx, func(tx *state.Tx) error { return c.checkCurrent(tx.Confirmed().Roster) }); err != nil {
		return e, err
	}
	a := attempt{Lab: l, campaign: c, trial: trial, key: c.thread() + "/trial/" + trial.String()}
	if a.bench, err = l.bench(a.key); err != nil {
		return e, err
	}
	e = Evidence{Trial: trial, Revision: c.Baseline, Scores: paired.Scores{}, Missing: map[string]string{}}
	if trial.Arm == CandidateArm {
		e.Revision = c.candidate.Digest
	}
	task := errand{Key: a.key, Seat: c.Seat, Sender: spec.Operator, Text: c.Cases[trial.Case].Prompt}
	turn, err := a.spend(ctx, task, func(place *state.Place) error {
		place.Dir, place.Write, place.Revision = a.tree(), []string{a.tree()}, e.Revision
		return git.Checkout(ctx, l.Project, c.Cases[trial.Case].Commit, filepath.Join(a.bench, "staging"), a.tree())
	})
	if err == nil {
		e.Model, e.Run, e.Turn, e.Status, e.Answer = turn.Model, turn.Run, turn.ID, turn.Status, turn.Answer
		err = a.score(ctx, turn, &e)
	}
	if err == nil {
		err = l.Store.Write(ctx, func(tx *state.Tx) {
			e.Environment, e.Cost = c.environment(tx.Confirmed().Roster), tx.ThreadSpend(a.key)
			evidence.Add(tx, c.ID, trial.String(), e)
		})
	}
	if err == nil || errors.Is(err, errSpent) {
		err = errors.Join(err, project.RemoveAll(a.bench))
	}
	return e, err
}

// spend runs an errand on the campaign's budget, in the campaign's place as furnish completes it.
func (a attempt) spend(ctx context.Context, e errand, furnish func(*state.Place) error) (outcome, error) {
	e.furnish = func(place *state.Place) error {
		err := a.Store.View(ctx, func(tx *state.Tx) (err error) {
			*place, err = a.place(tx)
			return err
		})
		if err != nil {
			return err
		}
		return furnish(place)
	}
	return a.run(ctx, e)
}

// score fills in each scorer's score, or why there is none.
func (a attempt) score(ctx context.Context, turn outcome, e *Evidence) error {
	_, gone := os.Stat(a.tree())
	for _, name := range spec.Names(a.Scorers) {
		var score float64
		var err error
		switch {
		case turn.Status != state.Done:
			err = unscored("the turn did not succeed: " + turn.Error)
		case gone != nil:
			err = unscored("the trial's tree was removed before it was scored")
		case a.Scorers[name].Judge != "":
			score, err = a.judge(ctx, name, turn.Answer)
		default:
			score, err = a.measureOnce(ctx, name, turn.Answer)
		}
		switch why, missing := errors.AsType[unscored](err); {
		case ctx.Err() != nil:
			return errors.New("interrupted")
		case missing:
			e.Missing[name] = string(why)
		case errors.Is(err, errSpent):
			e.Missing[name] = err.Error()
		case err != nil:
			return err
		default:
			e.Scores[name] = score
		}
	}
	return nil
}
