package lab

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"

	"corpus/internal/plain"
	"corpus/internal/project"
	"corpus/internal/squad"
	"corpus/reconciler"
	"corpus/spec"
	"corpus/state"
)

// draftAttempts is how many turns a seat has to produce a draft that can be admitted.
const draftAttempts = 3

const draftPrompt = `Your working folder is an exact copy of the squad %q. Edit its files in place.

%s

Rewrite an instruction that is in the way; do not add a second one beside it. Change as little as will do, and
only text files. Add no tool, skill, base role, link or other outside reference that the squad does not hold.
For each instruction that you rewrote, put a line in your answer of "Replaces: " and its old words.
`

var rewriteClaim = regexp.MustCompile(`(?m)^Replaces:[ \t]*["“]?(.*?)["”]?[ \t\r]*$`)

// drafting is a request that a seat change a revision.
type drafting struct {
	errand
	parent   state.Revision
	task     string
	replaces []string
	// check, if set, is a further test of the draft.
	check func(spec.Tree) error
}

// draft has a seat edit a copy of the parent, and returns the result with the
// instructions that it replaces. A draft that is refused goes back with the reason.
func (l Lab) draft(ctx context.Context, d drafting) (candidate state.Revision, replaces []string, err error) {
	for _, quote := range d.replaces {
		if err := squad.CheckRewrite(d.parent.Files, nil, quote); err != nil { // No draft could pass, so none is paid for.
			return candidate, nil, err
		}
		d.task += fmt.Sprintf("\n\nThis instruction must be gone from every file: %q", quote)
	}
	bench, err := l.bench(d.Key)
	if err != nil {
		return candidate, nil, err
	}
	defer func() { _ = project.RemoveAll(bench) }() // It is ignored, and holds only a copy.
	dir := filepath.Join(bench, d.parent.Manifest.Name)
	if err := errors.Join(l.begin(ctx), squad.Write(dir, d.parent.Files)); err != nil {
		return candidate, nil, err
	}
	d.Place.Dir, d.Place.Write, d.Sender = dir, []string{dir}, spec.System
	d.Text = fmt.Sprintf(draftPrompt, d.parent.Manifest.Name, d.task)
	for d.Round = range draftAttempts {
		turn, failed := l.run(ctx, d.errand)
		if failed != nil {
			return candidate, nil, errors.Join(failed, l.Interrupt(context.WithoutCancel(ctx), turn.ID, "nobody is waiting for the draft"))
		}
		if turn.Status != state.Done {
			return candidate, nil, errors.Join(err, fmt.Errorf("the turn of %s did not succeed: %s", d.Seat, turn.Error))
		}
		replaces = slices.Clone(d.replaces)
		for _, claim := range rewriteClaim.FindAllStringSubmatch(turn.Answer, -1) {
			if !slices.Contains(replaces, claim[1]) {
				replaces = append(replaces, claim[1])
			}
		}
		if candidate, err = l.collect(ctx, d, bench, replaces); err == nil {
			return candidate, replaces, nil
		}
		reason := plain.Head(err.Error(), 4<<10)
		d.Text = fmt.Sprintf("Your draft was refused:\n\n%s\n\nCorrect it. "+draftPrompt, reason, d.parent.Manifest.Name, d.task)
	}
	return candidate, nil, fmt.Errorf("%s made %d drafts, and the last was refused too: %w", d.Seat, draftAttempts, err)
}

func (l Lab) collect(ctx context.Context, d drafting, bench string, replaces []string) (state.Revision, error) {
	files, err := squad.Read(bench, d.parent.Manifest.Name)
	if err == nil && d.check != nil {
		err = d.check(files)
	}
	if err != nil {
		return state.Revision{}, err
	}
	return l.admit(ctx, d.parent, files, replaces)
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
