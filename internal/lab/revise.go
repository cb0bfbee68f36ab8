package lab

import (
	"context"
	"crypto/rand"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"corpus/internal/squad"
	"corpus/reconciler"
	"corpus/state"
)

const (
	maxFeedback = 16 << 10
	// recalled is how many of the operator's messages to a seat are searched for words that it reports.
	recalled = 200
)

// Feedback is a lasting preference, and the changes that follow from it. A model reads its tags.
type Feedback struct {
	Squad    string   `json:"squad" jsonschema:"the squad's name"`
	Words    string   `json:"feedback" jsonschema:"the operator's preference, word for word"`
	Replaces []string `json:"replaces,omitempty" jsonschema:"each instruction that you rewrote, quoted from the installed files; it must be gone from yours"`
	squad.Overlay
}

// parentOf checks the feedback itself, and returns the revision that it is about with its receipt.
func (l Lab) parentOf(ctx context.Context, f Feedback) (parent state.Revision, last Change, err error) {
	if strings.TrimSpace(f.Words) == "" || len(f.Words) > maxFeedback || !utf8.ValidString(f.Words) {
		return parent, last, fmt.Errorf("the feedback must be the preference as it was stated, in up to %d KiB of text", maxFeedback>>10)
	}
	err = l.Store.View(ctx, func(tx *state.Tx) error {
		digest, err := installed(tx, f.Squad)
		parent, last = tx.Revision(digest), lastReceipt(tx, f.Squad)
		return err
	})
	return parent, last, err
}

// Revise proposes the installed revision with the feedback's changes made. The seat is
// the one that reports the feedback, or "" if the operator does.
func (l Lab) Revise(ctx context.Context, f Feedback, seat string) (Proposed, error) {
	parent, last, err := l.parentOf(ctx, f)
	if err != nil {
		return Proposed{}, err
	}
	files, err := f.Apply(parent.Files)
	if err != nil {
		return Proposed{}, err
	}
	if files.Digest() == parent.Digest && last.Feedback == f.Words {
		return proposed(last.ID, f.Squad, last.Install, true), nil
	}
	if err := f.CheckRemovals(parent.Files); err != nil {
		return Proposed{}, err
	}
	candidate, err := l.admit(ctx, parent, files, f.Replaces)
	if err != nil {
		return Proposed{}, err
	}
	return l.proposeRevision(ctx, f, parent, candidate, seat, seat != "")
}

// ReviseBy has a seat draft the changes that follow from the operator's feedback, and proposes
// them. A draft that is waiting or installed is not made, or paid for, again.
func (l Lab) ReviseBy(ctx context.Context, f Feedback, seat string) (Proposed, error) {
	parent, last, err := l.parentOf(ctx, f)
	if err != nil {
		return Proposed{}, err
	}
	if f.draftedAs(last.Install, seat) {
		return proposed(last.ID, f.Squad, last.Install, true), nil
	}
	waiting, err := state.Read(ctx, l.Store, (*state.Tx).OpenSquadProposals)
	if err != nil {
		return Proposed{}, err
	}
	for _, p := range waiting {
		if p.Squad == f.Squad && f.draftedAs(p.Install, seat) {
			return proposed(p.Action, f.Squad, p.Install, false), nil
		}
	}
	d := drafting{
		Key: "draft/" + rand.Text(), Seat: seat, parent: parent, replaces: f.Replaces,
		task: "Revise it to follow this lasting preference of the operator's:\n\n" + f.Words,
	}
	candidate, replaces, err := l.draft(ctx, d)
	if err != nil {
		return Proposed{}, err
	}
	f.Replaces = replaces
	return l.proposeRevision(ctx, f, parent, candidate, seat, false)
}

// draftedAs reports whether an install is a seat's draft for this very feedback.
func (f Feedback) draftedAs(install state.Install, seat string) bool {
	kept := func(quote string) bool { return !slices.Contains(install.Replaces, quote) }
	return install.Feedback == f.Words && install.By == seat && !slices.ContainsFunc(f.Replaces, kept)
}

func (l Lab) proposeRevision(ctx context.Context, f Feedback, parent, candidate state.Revision, by string, reported bool) (p Proposed, err error) {
	install := state.Install{
		Operation: state.FeedbackRevision, Before: parent.Digest, Digest: candidate.Digest, Feedback: f.Words, Replaces: f.Replaces, By: by,
	}
	err = l.Store.Update(ctx, func(tx *state.Tx) error {
		said := func(message string) bool { return strings.Contains(message, strings.TrimSpace(f.Words)) }
		install.Hearsay = reported && !slices.ContainsFunc(tx.LastFromOperator(by, recalled), said)
		tx.KeepRevision(candidate)
		if p, err = l.propose(tx, f.Squad, install); err == nil && reported {
			reconciler.Notify(tx, "revision:"+p.ID, fmt.Sprintf("%s has drafted an untested revision of the squad %s; see `corpus plan`", by, f.Squad), l.Now())
		}
		return err
	})
	return p, err
}
