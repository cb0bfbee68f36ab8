package work

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"corpus/internal/git"
	"corpus/internal/project"
	"corpus/reconciler"
	"corpus/state"
)

// The folders within the control folder, besides the jobs'.
const (
	sparesDir = "spares"
	setupsDir = "setups"
)

// maxSpares is how many trees that no job needs are kept to be filled again.
const maxSpares = 4

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

func (s Shop) home(job state.Job) string { return s.Project.Control(reconciler.JobsDir, job.ID) }

func (s Shop) tree(job state.Job, name string) git.Tree {
	return reconciler.JobTree(s.Project, job.ID, name)
}

// made is the maker's tree.
func (b bench) made() git.Tree { return b.tree(b.job, reconciler.MadeDir) }

// proof is the tree in which a commit is checked or reviewed. It is filled afresh for each use.
func (b bench) proof() git.Tree { return b.tree(b.job, reconciler.ProofDir) }

// placedFile lists what corpus put in the maker's tree. It is written once the tree
// is ready, and kept where `git clean` cannot make work look like an unfinished tree.
func (s Shop) placedFile(job state.Job) string { return s.Project.State(reconciler.JobsDir, job.ID) }

func (b bench) prepared() bool { return exists(b.placedFile(b.job)) && exists(b.made().Dir()) }

func (b bench) placed() (map[string]bool, error) {
	list, err := os.ReadFile(b.placedFile(b.job))
	placed := map[string]bool{}
	for name := range strings.SplitSeq(string(list), "\x00") {
		placed[name] = true
	}
	return placed, err
}

func (b bench) prepareTree(ctx context.Context, commit string) error {
	file := b.placedFile(b.job)
	if err := errors.Join(os.MkdirAll(filepath.Dir(file), 0o700), os.RemoveAll(file)); err != nil {
		return err
	}
	placed, err := b.furnish(ctx, b.made(), commit)
	if err != nil {
		return err
	}
	return project.Keep(file, []byte(strings.Join(placed, "\x00")))
}

// fill makes a tree hold exactly a commit, beginning with a spare tree if there is one.
func (b bench) fill(ctx context.Context, tree git.Tree, commit string) error {
	if _, err := b.Project.MakeControl(reconciler.JobsDir, b.job.ID); err != nil {
		return err
	}
	for i := 0; i < maxSpares && !exists(tree.Home); i++ {
		_ = os.Rename(b.Project.Control(sparesDir, strconv.Itoa(i)), tree.Home) // Another job may be quicker.
	}
	return tree.Fill(ctx, commit)
}

// spare offers a tree that nothing is using to other jobs, if there is a place for it.
func (s Shop) spare(tree git.Tree) {
	spares, err := s.Project.MakeControl(sparesDir)
	for i := 0; err == nil && i < maxSpares && exists(tree.Home); i++ {
		_ = os.Rename(tree.Home, filepath.Join(spares, strconv.Itoa(i))) // It fails if the place is taken.
	}
}

// removeTrees is for a job that has ended, and whose work has a ref.
func (s Shop) removeTrees(job state.Job) error {
	s.spare(s.tree(job, reconciler.MadeDir))
	s.spare(s.tree(job, reconciler.ProofDir))
	return errors.Join(project.RemoveAll(s.home(job)), os.RemoveAll(s.placedFile(job)))
}
