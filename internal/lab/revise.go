package lab

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"corpus/internal/squad"
	"corpus/reconciler"
	"corpus/spec"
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
	for _, name := range f.Remove {
		if _, found := parent.Files[name]; !found {
			return Proposed{}, fmt.Errorf("the squad has no file %q to remove (%s)", name, spec.Suggest(name, spec.Names(parent.Files)))
		}
	}
	candidate, err := l.admit(ctx, parent, files, f.Replaces)
	if err != nil {
		return Proposed{}, err
	}
	return l.proposeRevision(ctx, f, parent, candidate, seat, seat != "")
}

// ReviseBy has a seat draft the changes that follow from the operator's feedback, and proposes them.
func (l Lab) ReviseBy(ctx context.Context, f Feedback, seat string) (Proposed, error) {
	parent, last, err := l.parentOf(ctx, f)
	if err != nil {
		return Proposed{}, err
	}
	if last.Feedback == f.Words && last.By == seat {
		return proposed(last.ID, f.Squad, last.Install, true), nil
	}
	task := []string{"Revise it to follow this lasting preference of the operator's:", f.Words}
	for _, quote := range f.Replaces {
		if len(squad.Find(parent.Files, quote)) == 0 { // No draft could pass, so none is paid for.
			return Proposed{}, squad.CheckRewrite(parent.Files, nil, quote)
		}
		task = append(task, fmt.Sprintf("This instruction must be gone from every file: %q", quote))
	}
	d := drafting{errand: errand{Key: "draft/" + rand.Text(), Seat: seat}, parent: parent, task: strings.Join(task, "\n\n"), replaces: f.Replaces}
	candidate, replaces, err := l.draft(ctx, d)
	if err != nil {
		return Proposed{}, err
	}
	f.Replaces = replaces
	return l.proposeRevision(ctx, f, parent, candidate, seat, false)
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

// admit returns the files as a revision, if they are a valid squad that may be drafted
// from the parent and that has lost each of the quoted instructions.
func (l Lab) admit(ctx context.Context, parent state.Revision, files spec.Tree, replaces []string) (state.Revision, error) {
	candidate := state.Revision{Digest: files.Digest(), Manifest: parent.Manifest, Files: files}
	if candidate.Digest == parent.Digest {
		return candidate, errors.New("the candidate is the same as the revision that it was drafted from: change a file")
	}
	loaded, err := l.LoadSquadApart(ctx, reconciler.Draft{Name: parent.Manifest.Name, Files: files})
	if err != nil {
		return candidate, err
	}
	if len(loaded.Diagnostics) > 0 {
		return candidate, fmt.Errorf("the candidate is not a valid squad:\n%s", loaded.Diagnostics.Error())
	}
	candidate.Manifest = loaded.Manifest
	err = squad.CheckDraft(parent, candidate)
	for _, quote := range replaces {
		err = errors.Join(err, squad.CheckRewrite(parent.Files, files, quote))
	}
	return candidate, err
}
