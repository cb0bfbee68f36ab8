package git

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// Attached returns the checkouts that have a branch checked out.
func (r Repo) Attached(ctx context.Context, branch string) (checkouts []string, err error) {
	output, err := r.run(ctx, "worktree", "list", "--porcelain", "-z")
	for entry := range strings.SplitSeq(output, "\x00\x00") {
		lines := fields(entry)
		if slices.Contains(lines, "branch refs/heads/"+branch) && !strings.Contains(entry, "\x00prunable") {
			checkout := strings.TrimPrefix(lines[0], "worktree ")
			if checkout == r.CommonDir && r.GitDir == r.CommonDir { // Git names a git folder that is kept apart in its checkout's place.
				checkout = r.Checkout
			}
			checkouts = append(checkouts, checkout)
		}
	}
	return checkouts, err
}

// Rebasing reports whether some checkout is in the middle of rebasing a branch. Ending
// or aborting that sets the branch, whatever has been put on it meanwhile.
func (r Repo) Rebasing(branch string) bool {
	common := os.DirFS(r.CommonDir)
	own, _ := fs.Glob(common, "rebase-*/head-name") // Only a malformed pattern fails.
	linked, _ := fs.Glob(common, "worktrees/*/rebase-*/head-name")
	return slices.ContainsFunc(append(own, linked...), func(name string) bool {
		head, _ := fs.ReadFile(common, name) // It may just have ended.
		return strings.TrimSpace(string(head)) == "refs/heads/"+branch
	})
}

// CanCarry returns an error if [Carry] would meet uncommitted work.
func CanCarry(ctx context.Context, checkout, from, to string, changed []Change) error {
	// read-tree would overwrite an ignored file without a word.
	occupied := []string{"--"}
	for _, change := range changed {
		for name := change.Path; change.Status == "A" && name != "."; name = path.Dir(name) {
			if info, err := os.Lstat(filepath.Join(checkout, name)); err == nil && (name == change.Path || !info.IsDir()) {
				occupied = append(occupied, ":(literal)"+name)
			}
		}
	}
	if len(occupied) > 1 {
		if files, err := others(ctx, call{dir: checkout}, occupied...); err != nil {
			return err
		} else if len(files) > 0 {
			return fmt.Errorf("the untracked file %s would be overwritten", files[0])
		}
	}
	return carry(ctx, checkout, "--dry-run", from, to)
}

// Carry brings the change between two commits to a checkout's index and files. It
// leaves uncommitted work alone, and fails rather than touch it. A repeat does nothing.
func Carry(ctx context.Context, checkout, from, to string) error {
	return carry(ctx, checkout, from, to)
}

func carry(ctx context.Context, checkout string, args ...string) error {
	args = append([]string{"read-tree", "-m", "-u", "--no-recurse-submodules"}, args...)
	var first error
	for try := 0; ; try++ {
		_, err := Run(ctx, checkout, args...)
		// An editor may hold the index for a moment, and a file may only have been touched.
		locked := err != nil && strings.Contains(err.Error(), "index.lock")
		if err == nil || try > 0 && !locked || try == 20 {
			if err != nil && first != nil && first.Error() != err.Error() { // As on a full disk, where it then trips over its own half-written file.
				return fmt.Errorf("%w; then %w", first, err)
			}
			return err
		}
		if locked {
			time.Sleep(100 * time.Millisecond)
		} else {
			first = err
		}
		_, _ = Run(ctx, checkout, "update-index", "-q", "--ignore-submodules", "--refresh") // The next try reports what is wrong.
	}
}

// Follow moves a branch, and its checkouts, from one commit to another. It changes nothing
// if that would touch uncommitted work, or keep a rebase of the branch from finishing.
func (r Repo) Follow(ctx context.Context, branch, from, to, why string) error {
	if r.Rebasing(branch) {
		return fmt.Errorf("%s is being rebased", branch)
	}
	checkouts, err := r.Attached(ctx, branch)
	if err != nil || from == to {
		return err
	}
	changes, err := r.Changes(ctx, from, to)
	for _, checkout := range checkouts {
		if err == nil {
			err = CanCarry(ctx, checkout, from, to, changes)
		}
	}
	for _, checkout := range checkouts {
		if err == nil {
			err = Carry(ctx, checkout, from, to)
		}
	}
	if err != nil {
		return err
	}
	return r.Swap(ctx, branch, from, to, why)
}
