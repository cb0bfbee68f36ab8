package reconciler

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"corpus/internal/git"
	"corpus/spec"
)

// shareTimeout bounds the push of a squad, for which a pass waits.
const shareTimeout = 30 * time.Second

// shareSquad commits a squad's folder as corpus has just written it, and pushes it to the
// organisation's remote, so that the other machines' folders can follow.
func (r *Reconciler) shareSquad(ctx context.Context, org spec.Org, dir string, w squadWrite) error {
	if w.Checkout != "." {
		return errors.New("it is in a linked work tree")
	}
	ctx, cancel := context.WithTimeout(ctx, shareTimeout)
	defer cancel()
	s, err := r.newSyncer(ctx, org)
	if err != nil {
		return err
	}
	s.squad, s.message = dir, fmt.Sprintf("Install revision %s of %s\n", Short(w.After), dir)
	return r.Locked(ctx, "land", func() error {
		if err := s.commit(ctx, dir, s.inSquad); err != nil {
			return err
		}
		return s.exchange(ctx)
	})
}

// inSquad reports whether a path is part of the squad that is shared.
func (s *syncer) inSquad(path string) bool {
	return s.squad != "" && spec.Within(path, s.squad) && !slices.ContainsFunc(strings.Split(path, "/"), spec.IsLitter)
}

// checkSquad returns an error if the remote has gained edits to the squad that ours would replace.
func (s *syncer) checkSquad(ctx context.Context, base, theirs, ours string) error {
	for _, from := range []string{base, ours} {
		changes, err := s.repo.Changes(ctx, from, theirs)
		if err != nil || !slices.ContainsFunc(changes, func(c git.Change) bool { return s.inSquad(c.Path) }) {
			return err
		}
	}
	return fmt.Errorf("%s has other edits to it", s.remote)
}
