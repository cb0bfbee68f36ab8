package supervisor

import (
	"context"
	"fmt"
	"path/filepath"

	"corpus/internal/git"
	"corpus/internal/project"
	"corpus/state"
)

// tree is where a seat that watches branches finds its checkout. The path is the
// same for every run, so that build caches stay warm.
func (s *supervisor) tree() string { return s.r.Project.Control("trees", s.Run.Seat, "tree") }

func (s *supervisor) watchesBranches() bool {
	return s.Run.Thread == "" && len(s.Seat().Wake.Branches) > 0
}

func (s *supervisor) offerTree() error {
	if !s.watchesBranches() {
		return nil
	}
	if _, err := s.r.Project.MakeControl(); err != nil {
		return err
	}
	s.room.Env = append(s.room.Env, "CORPUS_TREE="+s.tree())
	return s.room.Grant(filepath.Dir(s.tree()))
}

// fillTree checks out the commit that woke the seat or, for any other message, the
// tip of the first branch that it watches.
func (s *supervisor) fillTree(ctx context.Context, turn state.Message) (err error) {
	if !s.watchesBranches() {
		return nil
	}
	commit := turn.Revision
	if commit == "" {
		if commit, err = git.Tip(ctx, s.r.Project, s.Seat().Wake.Branches[0]); err != nil || commit == "" {
			return err
		}
	}
	if err := git.Checkout(ctx, s.r.Project, commit, s.r.Project.Control("staging", s.Run.Seat), s.tree()); err != nil {
		return fmt.Errorf("check out %s: %w", commit, err)
	}
	return nil
}

func (s *supervisor) removeTree() {
	if s.watchesBranches() {
		_ = project.RemoveAll(filepath.Dir(s.tree())) // The next checkout replaces what remains.
	}
}
