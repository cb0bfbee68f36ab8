package lab

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"corpus/internal/plain"
	"corpus/internal/squad"
	"corpus/spec"
	"corpus/state"
)

var (
	errPrepared = errors.New("the campaign has its candidate, and can have only one: evaluate it, or freeze a new campaign")
	errNotNew   = errors.New("this revision has been proposed, installed or tried before, and a candidate must be new: draft another")
)

// Prepare makes a campaign's candidate from its baseline and an overlay.
func (l Lab) Prepare(ctx context.Context, id string, overlay squad.Overlay, replaces []string) (Candidate, error) {
	var c campaign
	var baseline state.Revision
	err := l.Store.View(ctx, func(tx *state.Tx) (err error) {
		if c, err = findCampaign(tx, id); err != nil {
			return err
		}
		baseline = tx.Revision(c.Baseline)
		// No other campaign can take the candidate once this one has, so this one must be able to run.
		return errors.Join(c.checkCurrent(tx.Confirmed().Roster), c.unseal())
	})
	if err != nil {
		return Candidate{}, err
	}
	files, err := overlay.Apply(baseline.Files)
	if err == nil {
		err = errors.Join(overlay.CheckRemovals(baseline.Files), c.checkChanges(baseline.Files, files))
	}
	if err != nil {
		return Candidate{}, err
	}
	revision, err := l.admit(ctx, baseline, files, replaces)
	if err != nil {
		return Candidate{}, err
	}
	return l.keepCandidate(ctx, c.Spec, baseline, revision, Candidate{Replaces: replaces})
}

// PrepareBy has a seat draft a campaign's candidate. It sees the opportunity, the
// analysis and the cases that are not held out.
func (l Lab) PrepareBy(ctx context.Context, id, seat string, replaces []string) (Candidate, error) {
	var c campaign
	d := drafting{replaces: replaces}
	err := l.Store.View(ctx, func(tx *state.Tx) (err error) {
		switch c, err = findCampaign(tx, id); {
		case err != nil:
			return err
		case c.candidate != nil:
			return errPrepared
		case slices.Contains(c.seats()[1:], seat):
			return fmt.Errorf("%s judges this campaign, so it cannot draft the candidate: name another seat", seat)
		}
		if err := c.unseal(); err != nil {
			return err
		}
		d.Key, d.Seat, d.parent = c.thread()+"/draft/"+rand.Text(), seat, tx.Revision(c.Baseline)
		d.task = c.draftTask(analyses.Get(tx, c.ID, ""))
		d.Place, err = c.place(tx)
		return errors.Join(err, c.admits(tx.Confirmed().Roster, seat), c.checkHeldOut(tx, seat))
	})
	if err != nil {
		return Candidate{}, err
	}
	d.check = func(files spec.Tree) error { return c.checkChanges(d.parent.Files, files) }
	revision, replaces, err := l.draft(ctx, d)
	if err != nil {
		return Candidate{}, err
	}
	return l.keepCandidate(ctx, c.Spec, d.parent, revision, Candidate{Replaces: replaces, By: seat})
}

func (s Spec) draftTask(analysis *Analysis) string {
	const room = 20 << 10 // Each for the analysis and the examples, so that the message is within its limit.
	shown := *analysis
	shown.Failures, shown.Costliest = s.withoutCases(shown.Failures), s.withoutCases(shown.Costliest)
	record, _ := json.Marshal(shown) // It has just been decoded.
	var examples strings.Builder
	for _, name := range s.cases(false) {
		fmt.Fprintf(&examples, "\n\nAn example of its work:\n%s", s.Cases[name].Prompt)
		if expect := s.Cases[name].Expect; expect != "" {
			fmt.Fprintf(&examples, "\nWhat is expected: %s", expect)
		}
	}
	return fmt.Sprintf("Revise it to take this opportunity:\n\n%s\n\nYou may change only: %s\n\n"+
		"It will be measured on cases that you are not shown, so make a change that holds in general.%s\n\nIts recorded runs:\n%s",
		s.Opportunity, strings.Join(s.MayChange, ", "), plain.Head(examples.String(), room), plain.Head(string(record), room))
}

// checkChanges returns an error for each changed file that was not frozen as one that may change.
func (s Spec) checkChanges(baseline, candidate spec.Tree) (err error) {
	for _, name := range squad.Changed(baseline, candidate) {
		if !slices.ContainsFunc(s.MayChange, func(pattern string) bool { return doublestar.MatchUnvalidated(pattern, name) }) {
			err = errors.Join(err, fmt.Errorf("%s is not among the files that may change, which are %s: leave it as it was", name, strings.Join(s.MayChange, ", ")))
		}
	}
	return err
}

// keepCandidate fixes the candidate, and with it puts the whole spec in the store.
func (l Lab) keepCandidate(ctx context.Context, s Spec, baseline, revision state.Revision, c Candidate) (Candidate, error) {
	c.Digest, c.Changed = revision.Digest, squad.Changed(baseline.Files, revision.Files)
	err := l.Store.Update(ctx, func(tx *state.Tx) error {
		switch had := candidates.Get(tx, s.ID, ""); {
		case had != nil && had.Digest != c.Digest:
			return errPrepared
		case had != nil:
			return nil
		case tx.HasRevision(c.Digest):
			return errNotNew
		}
		tx.KeepRevision(revision)
		specs.Add(tx, s.ID, "", s)
		candidates.Add(tx, s.ID, "", c)
		return nil
	})
	return c, err
}
