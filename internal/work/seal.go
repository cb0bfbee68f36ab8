package work

import (
	"context"
	"errors"
	"fmt"
	"path"
	"slices"

	"corpus/internal/git"
	"corpus/internal/scope"
	"corpus/spec"
	"corpus/state"
)

// snapshot makes what the maker's tree holds into a commit with a ref, and returns the
// record that it is to have. The commit is the last candidate's if nothing differs.
func (b bench) snapshot(ctx context.Context) (c state.Sealed, nested []string, err error) {
	placed, err := b.placed()
	if err != nil {
		return c, nil, err
	}
	tree, nested, err := b.made().Snapshot(ctx, b.job.Base, func(path string) bool { return placed[path] })
	if err != nil {
		return c, nil, err
	}
	c = state.Sealed{N: b.candidate.N + 1, Attempt: b.attempt.N, Maker: b.attempt.Seat, Revision: b.request.Revision, Tree: tree, At: b.Now().UTC()}
	if c.Remote = b.roster.Org.Remote; c.Tree == b.candidate.Tree {
		c.Commit, c.Ref, c.Changed = b.candidate.Commit, b.candidate.Ref, b.candidate.Changed
		return c, nested, nil
	}
	c.Ref = state.CandidateRef(b.job.ID, c.N)
	if c.Commit, err = b.repo().Commit(ctx, tree, b.job.Base, b.job.Hands, commitMessage(b.job, b.request, []string{c.Maker})); err != nil {
		return c, nil, err
	}
	changes, err := b.repo().Changes(ctx, b.job.Base, c.Commit)
	for _, change := range changes {
		c.Changed = append(c.Changed, change.Path)
	}
	return c, nested, errors.Join(err, b.keep(ctx, c.Ref, c.Commit))
}

// seal makes a candidate, tests it, and sends it to review or back to its maker.
func (b bench) seal(ctx context.Context) error {
	if !b.prepared() {
		return b.park(ctx, state.JobPreparing, "the maker's tree has gone, so it must start again from its last candidate")
	}
	c, nested, err := b.snapshot(ctx)
	if err == nil && c.Commit == b.candidate.Commit { // It may have been sealed before there was a remote.
		err = b.keep(ctx, c.Ref, c.Commit)
	}
	if err != nil {
		return err
	}
	// The record comes first, so that the work can be found whatever goes wrong below.
	c.Fault = "it has not been checked"
	if b.candidate.Fault == c.Fault && b.candidate.Commit == c.Commit {
		c.N = b.candidate.N
	}
	if err := b.Store.Write(ctx, func(tx *state.Tx) { state.Candidates.Put(tx, b.job.ID, c.N, c) }); err != nil {
		return err
	}
	switch {
	case len(nested) > 0:
		c.Fault = fmt.Sprintf("%s is a git repository of its own, which cannot be sealed: remove it, or its .git", some(nested))
	case len(c.Changed) == 0:
		c.Fault = "nothing was changed"
	default:
		c.Fault, err = b.checkScope(ctx, c)
	}
	if err == nil && c.Fault == "" {
		err = b.test(ctx, &c)
	}
	if err != nil {
		return err
	}
	return b.advance(ctx, func(tx *state.Tx, job *state.Job) error {
		if request, _ := tx.Request(job.Request); request.Revision != c.Revision || len(job.Widened) != len(b.job.Widened) {
			return errOvertaken
		}
		state.Candidates.Put(tx, job.ID, c.N, c)
		if job.Revision = c.Revision; c.Fault == "" && job.Eyes != b.job.Eyes {
			return errOvertaken
		} else if c.Fault == "" && b.placement.Here(job.Eyes) {
			return b.beginReview(tx, job, c)
		} else if c.Fault == "" {
			job.Phase, job.Turn = state.JobReviewing, 0 // The reviewer's machine receives it.
			return nil
		}
		turn, _ := tx.Message(b.attempt.Turn)
		b.sendBack(tx, job, c.Fault, faultFacts(c, turn))
		return nil
	})
}

// checkScope brings the lease up to date, and says what of a candidate lies outside it.
func (b bench) checkScope(ctx context.Context, c state.Sealed) (fault string, err error) {
	var touched scope.Scope
	for _, name := range c.Changed {
		touched = append(touched, spec.Extent{Path: name})
	}
	private := scope.Scope{{Path: spec.ControlDir, Folder: true}, {Path: path.Join(b.roster.Org.Dir, spec.Desks), Folder: true}}
	if ours, overlap := private.Overlap(touched); overlap {
		return fmt.Sprintf("%s is in a folder of corpus's own, where nothing can land", ours), nil
	}
	if taken := checkOwns(b.roster, b.job.Hands, touched); taken != nil {
		return taken.Error(), nil //nolint:nilerr // It is the maker's to put right.
	}
	wanted := touched
	if entries := scopeOf(b.job, b.request); len(entries) > 0 {
		if wanted, err = b.survey(ctx, b.job.Base, entries); err != nil {
			return "", err
		}
		if outside, err := b.outside(ctx, wanted, c); err != nil || len(outside) > 0 {
			return fmt.Sprintf("it changes %s, outside the scope (%s)", some(outside), some(entries)), err
		}
	}
	return "", b.advance(ctx, func(tx *state.Tx, job *state.Job) error {
		if len(job.Widened) != len(b.job.Widened) {
			return errOvertaken
		}
		return b.lease(tx, job, wanted)
	})
}

// outside returns the files whose changes a scope does not cover.
func (b bench) outside(ctx context.Context, within scope.Scope, c state.Sealed) (files []string, err error) {
	if !slices.ContainsFunc(c.Changed, func(name string) bool { return !within.Covers(name) }) {
		return nil, nil
	}
	changes, err := b.repo().Changes(ctx, b.job.Base, c.Commit)
	for _, change := range slices.DeleteFunc(changes, func(c git.Change) bool { return within.Covers(c.Path) }) {
		if sections := within.Sections(change.Path); len(sections) > 0 && !change.NewMode {
			before, beforeErr := b.repo().File(ctx, b.job.Base, change.Path)
			after, afterErr := b.repo().File(ctx, c.Commit, change.Path)
			if err = errors.Join(err, beforeErr, afterErr); scope.Confined(change.Path, before, after, sections) {
				continue
			}
		}
		files = append(files, change.Path)
	}
	return files, err
}

// test runs the checks on a candidate and, if they pass, leaves a tree of it for the reviewer.
func (b bench) test(ctx context.Context, c *state.Sealed) (err error) {
	c.Checks, err = b.check(ctx, c.Commit)
	if c.Fault = failure(c.Checks); err == nil && c.Fault == "" && b.placement.Here(b.job.Eyes) {
		_, err = b.furnish(ctx, b.proof(), c.Commit) // Afresh, as the checks may have changed it.
	}
	var broken setupError
	if errors.As(err, &broken) && slices.ContainsFunc(c.Changed, b.isLockfile) { // Then it is the maker's doing.
		c.Checks, err = append(c.Checks, broken.Check), nil
		c.Fault = failure(c.Checks)
	}
	return err
}
