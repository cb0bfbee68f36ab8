package work

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"corpus/internal/git"
	"corpus/state"
)

// rehearse makes the commit that is to land, and finds out all that could stop it.
func (b bench) rehearse(ctx context.Context, l *state.Landing, message string) (err error) {
	if err := b.gather(ctx); err != nil {
		return err
	}
	if l.Onto, err = b.tip(ctx, cmp.Or(l.Remote, l.Shared), l.Branch); err != nil {
		return err
	}
	tree, err := b.merge(ctx, l.Onto)
	if err != nil {
		return err
	}
	if l.Commit, err = b.repo().Commit(ctx, tree, l.Onto, b.candidate.Maker, message); err != nil {
		return err
	}
	defer b.spare(b.proof())
	if l.Checks, err = b.check(ctx, l.Commit); err != nil {
		return err
	}
	if failed := failure(l.Checks); failed != "" {
		return fmt.Errorf("on the merged result, %s; mend %s and land again, or %s", failed, l.Branch, b.redo())
	}
	if l.Remote != "" || l.Shared != "" {
		return nil
	}
	return b.checkCheckouts(ctx, *l)
}

func (b bench) redo() string {
	return fmt.Sprintf("have it made on the branch as it is now: `corpus job cancel %s`, then `corpus job start %[1]s`", b.job.Request)
}

// merge returns the tree that holds the reviewed change on top of onto, and no other.
func (b bench) merge(ctx context.Context, onto string) (string, error) {
	if onto == b.job.Base {
		return b.candidate.Tree, nil
	}
	tree, err := b.repo().Replay(ctx, b.job.Base, b.candidate.Commit, onto)
	if errors.Is(err, git.ErrConflict) {
		return "", fmt.Errorf("the branch has moved and %w; %s", err, b.redo())
	} else if err != nil {
		return "", err
	}
	reviewed, reviewedErr := b.repo().PatchID(ctx, b.job.Base, b.candidate.Commit)
	merged, err := b.repo().PatchID(ctx, onto, tree)
	switch {
	case reviewedErr != nil || err != nil:
		return "", errors.Join(reviewedErr, err)
	case merged == "":
		return "", fmt.Errorf("the branch holds this change already; close the request with `corpus withdraw %s`", b.job.Request)
	case merged != reviewed:
		return "", fmt.Errorf("the branch has moved within the scope, so that the merged change is not the one reviewed; %s", b.redo())
	}
	return tree, nil
}

// checkCheckouts refuses a landing that a checkout of the branch could not follow.
// That checkout would show the change as undone, and its next commit would undo it.
func (b bench) checkCheckouts(ctx context.Context, l state.Landing) error {
	if b.repo().Rebasing(l.Branch) {
		return fmt.Errorf("%s is being rebased, which would undo the landing: finish or abort that, and land again", l.Branch)
	}
	checkouts, err := b.repo().Attached(ctx, l.Branch)
	if err != nil || len(checkouts) == 0 {
		return err
	}
	changes, err := b.repo().Changes(ctx, l.Onto, l.Commit)
	for _, checkout := range checkouts {
		if blocked := git.CanCarry(ctx, checkout, l.Onto, l.Commit, changes); blocked != nil {
			if tip, _ := b.tip(ctx, "", l.Branch); tip != l.Onto {
				break // The swap will fail, and the landing begin again.
			}
			return fmt.Errorf("it would touch uncommitted work in %s: commit or stash that, and land again (%w)", checkout, blocked)
		}
	}
	return err
}
