// Package git reads a repository with go-git and changes it with the git program.
package git

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	gogit "github.com/go-git/go-git/v5"
	"github.com/go-git/go-git/v5/plumbing"

	"corpus/internal/project"
)

// Run runs git in dir, without hooks, and returns its output without the last line end.
func Run(ctx context.Context, dir string, args ...string) (string, error) {
	return call{dir: dir}.run(ctx, args...)
}

// The oldest git that has all that corpus uses, such as `patch-id --verbatim`.
const leastMajor, leastMinor = 2, 39

// Version returns the git program's version, and an error if corpus cannot work with it.
func Version(ctx context.Context, dir string) (string, error) {
	said, err := Run(ctx, dir, "version")
	if err != nil {
		return "", err
	}
	var major, minor int
	if _, err := fmt.Sscanf(said, "git version %d.%d", &major, &minor); err != nil || cmp.Or(major-leastMajor, minor-leastMinor) < 0 {
		return "", fmt.Errorf("found %q, and corpus needs git %d.%d or later: put a newer one on PATH", said, leastMajor, leastMinor)
	}
	return strings.TrimPrefix(said, "git "), nil
}

// open opens the repository for one use, since go-git's view goes stale. It fails
// for formats that go-git lacks, and callers then ask the git program.
func open(p project.Project) (*gogit.Repository, error) {
	return gogit.PlainOpenWithOptions(p.Checkout, &gogit.PlainOpenOptions{EnableDotGitCommonDir: true})
}

// CurrentBranch returns the branch that is checked out, or "" if none is.
func CurrentBranch(ctx context.Context, p project.Project) (string, error) {
	repo, err := open(p)
	if err != nil {
		return Run(ctx, p.Checkout, "branch", "--show-current")
	}
	head, err := repo.Reference(plumbing.HEAD, false)
	if err != nil {
		return "", fmt.Errorf("read HEAD: %w", err)
	}
	return strings.TrimPrefix(head.Target().String(), "refs/heads/"), nil
}

// Tip returns the commit at the end of a branch, or "" if there is no such branch.
func Tip(ctx context.Context, p project.Project, branch string) (string, error) {
	name := plumbing.NewBranchReferenceName(branch)
	repo, err := open(p)
	if err != nil {
		return Run(ctx, p.Checkout, "branch", "--list", "--format=%(objectname)", branch)
	}
	ref, err := repo.Reference(name, true)
	if errors.Is(err, plumbing.ErrReferenceNotFound) {
		return "", nil
	} else if err != nil {
		return "", fmt.Errorf("read branch %s: %w", branch, err)
	}
	return ref.Hash().String(), nil
}

// Checkout makes dir a clean checkout of a commit, replacing what was there. The
// checkout borrows the project's objects and cannot move its refs. It is prepared
// in staging, which no run may write, so that nothing a run planted is executed.
func Checkout(ctx context.Context, p project.Project, commit, staging, dir string) error {
	if err := errors.Join(project.RemoveAll(staging), project.RemoveAll(dir)); err != nil {
		return err
	}
	if _, err := Run(ctx, p.Root, "clone", "--quiet", "--shared", "--no-checkout", "--template=", p.CommonDir, staging); err != nil {
		return err
	}
	if _, err := Run(ctx, staging, "checkout", "--quiet", "--detach", commit); err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(dir), 0o750); err != nil {
		return err
	}
	return os.Rename(staging, dir)
}
