package work

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"corpus/internal/git"
	"corpus/internal/project"
	"corpus/spec"
	"corpus/state"
)

// usualLockfiles are the names that count, in any folder, unless lockfiles is declared.
const usualLockfiles = `package.json package-lock.json npm-shrinkwrap.json pnpm-lock.yaml pnpm-workspace.yaml bun.lockb
	go.mod go.sum Cargo.toml pyproject.toml requirements*.txt Gemfile composer.json *.lock`

func (b bench) isLockfile(name string) bool {
	globs := b.roster.Org.Workspace.Lockfiles
	if len(globs) == 0 {
		globs, name = strings.Fields(usualLockfiles), path.Base(name)
	}
	return slices.ContainsFunc(globs, func(glob string) bool { return doublestar.MatchUnvalidated(path.Clean(glob), name) })
}

// setupError is a set-up command that failed.
type setupError struct{ state.Check }

func (e setupError) Error() string {
	return strings.TrimSpace(fmt.Sprintf("the set-up command `%s` failed: %s\n%s", e.Command, e.Failure, e.Output))
}

// furnish makes a tree hold exactly a commit and what org.workspace adds. It returns
// the files that were added and must not be sealed.
func (b bench) furnish(ctx context.Context, tree git.Tree, commit string) (placed []string, err error) {
	if err := b.fill(ctx, tree, commit); err != nil {
		return nil, err
	}
	workspace := b.roster.Org.Workspace
	if len(workspace.Copy)+len(workspace.Setup) == 0 {
		return nil, nil
	}
	if placed, err = b.toCopy(ctx); err != nil {
		return nil, err
	}
	if err := copyInto(tree.Dir(), b.Project.Root, placed); err != nil {
		return nil, fmt.Errorf("copy org.workspace.copy: %w", err)
	}
	if len(workspace.Setup) > 0 {
		if err := b.setUp(ctx, tree, commit, placed); err != nil {
			return nil, err
		}
	}
	made, err := tree.Untracked(ctx)
	return append(placed, made...), err
}

// toCopy returns the checkout's untracked files that org.workspace.copy names.
func (b bench) toCopy(ctx context.Context) ([]string, error) {
	if len(b.roster.Org.Workspace.Copy) == 0 {
		return nil, nil
	}
	pathspecs := []string{":(exclude,literal)" + spec.ControlDir, ":(exclude,literal)" + b.roster.Org.Dir}
	for _, glob := range b.roster.Org.Workspace.Copy {
		pathspecs = append(pathspecs, ":(glob)"+path.Clean(glob))
	}
	return b.repo().Untracked(ctx, pathspecs)
}

// setUp runs the set-up commands in a tree, or copies in what they made of the same inputs.
func (b bench) setUp(ctx context.Context, tree git.Tree, commit string, copied []string) error {
	key, err := b.setupKey(ctx, commit, copied)
	if err != nil {
		return err
	}
	if key == "" {
		return b.runSetup(ctx, tree, commit)
	}
	kept, ran := b.Project.Control(setupsDir, key), false
	once := func() error {
		if ran = !exists(kept); !ran {
			return nil
		}
		if err := b.runSetup(ctx, tree, commit); err != nil {
			return err
		}
		return keepSetup(ctx, tree, kept)
	}
	switch {
	case exists(kept):
	case commit == b.job.Base:
		err = b.Locked(ctx, "setup", once)
	default: // A candidate's set-up runs its maker's code, so what it makes serves no other job.
		kept = filepath.Join(b.home(b.job), key)
		err = once()
	}
	if err != nil || ran {
		return err
	}
	return copyInto(tree.Dir(), kept, []string{"."})
}

// setupKey returns a digest of what a set-up depends on. It is "" if no lockfile says
// what that is, or if there are submodules, whose files a copy of the result would lack.
func (b bench) setupKey(ctx context.Context, commit string, copied []string) (string, error) {
	submodules := false
	lockfiles, err := b.repo().Blobs(ctx, commit, func(name string) bool {
		submodules = submodules || name == ".gitmodules"
		return b.isLockfile(name)
	})
	if err != nil || len(lockfiles) == 0 || submodules {
		return "", err
	}
	digest := sha256.New()
	fmt.Fprintf(digest, "%q %q", b.roster.Org.Workspace, lockfiles)
	for _, name := range copied {
		if info, err := os.Lstat(filepath.Join(b.Project.Root, name)); err == nil {
			fmt.Fprintln(digest, name, info.Size(), info.ModTime().UnixNano())
		}
	}
	return hex.EncodeToString(digest.Sum(nil)[:16]), nil
}

func (b bench) runSetup(ctx context.Context, tree git.Tree, commit string) error {
	for _, command := range b.roster.Org.Workspace.Setup {
		if result, err := b.run(ctx, tree, command); err != nil {
			return err
		} else if result.Failure != "" {
			return setupError{result}
		}
	}
	return tree.Restore(ctx, commit) // A set-up may add files, and no more.
}

// keepSetup copies all that is not tracked in a tree to a folder, unless some of it
// names the tree's own path, as a Python environment does: that would test the wrong code.
func keepSetup(ctx context.Context, tree git.Tree, kept string) error {
	extras, err := tree.Extras(ctx)
	if err != nil {
		return err
	}
	draft := kept + ".draft"
	if err := errors.Join(project.RemoveAll(draft), os.MkdirAll(draft, 0o750)); err != nil {
		return err
	}
	if err := copyInto(draft, tree.Dir(), extras); err != nil {
		return err
	}
	if bound, err := mentions(draft, tree.Dir()); err != nil || bound {
		return errors.Join(err, project.RemoveAll(draft))
	}
	return os.Rename(draft, kept)
}
