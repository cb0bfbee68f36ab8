package git

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// ErrConflict is wrapped by the error of a change that does not merge cleanly.
var ErrConflict = errors.New("the changes conflict")

// Replay returns the tree that onto would have with a commit's change from its parent, base.
func (r Repo) Replay(ctx context.Context, base, commit, onto string) (string, error) {
	if onto == base {
		return r.Resolve(ctx, commit+"^{tree}")
	}
	// A stand-in for onto makes base the merge base, even if the branch was rewritten.
	ours, err := r.Commit(ctx, onto+"^{tree}", base, "corpus", "Stand in for "+onto)
	if err != nil {
		return "", err
	}
	output, err := r.run(ctx, "merge-tree", "--write-tree", "--name-only", "--no-messages", "-z", ours, commit)
	if parts := fields(output); len(parts) > 0 && err == nil {
		return parts[0], nil
	} else if len(parts) > 0 && saidNo(err) {
		return "", fmt.Errorf("%w in %s", ErrConflict, strings.Join(parts[1:], ", "))
	}
	return "", err
}

// patchFormat leaves out context, so that a change beside another keeps its identity.
func patchFormat(args ...string) []string {
	return append([]string{"diff-tree", "-r", "-U0", "--no-renames", "--full-index"}, args...)
}

// patchIDs counts white space, which in some languages changes the meaning.
func (r Repo) patchIDs(ctx context.Context, patches string) (ids []string, err error) {
	output, err := call{dir: r.Root, input: patches + "\n"}.run(ctx, "patch-id", "--verbatim")
	for line := range strings.Lines(output) {
		ids = append(ids, strings.Fields(line)[0])
	}
	return ids, err
}

// PatchID returns the identity of the change between two trees, or "" if there is none.
func (r Repo) PatchID(ctx context.Context, from, to string) (string, error) {
	patch, err := r.run(ctx, patchFormat(from, to)...)
	if err != nil {
		return "", err
	}
	ids, err := r.patchIDs(ctx, patch)
	return strings.Join(ids, ""), err
}

// Absorbed reports whether tip has taken in a commit's change from its parent, base:
// by a merge, or squashed or rebased, whatever has come on top.
func (r Repo) Absorbed(ctx context.Context, tip, base, commit string) (bool, error) {
	if merged, err := r.Contains(ctx, tip, commit); merged || err != nil || tip == base {
		return merged, err
	}
	tree, err := r.Replay(ctx, base, commit, tip)
	if err == nil {
		if missing, err := r.Changes(ctx, tip, tree); len(missing) == 0 {
			return err == nil, err
		}
	} else if !errors.Is(err, ErrConflict) {
		return false, err
	}
	id, err := r.PatchID(ctx, base, commit)
	if err != nil {
		return false, err
	}
	since, err := r.run(ctx, "rev-list", "--no-merges", base+".."+tip)
	if err != nil {
		return false, err
	}
	patches, err := call{dir: r.Root, input: since + "\n"}.run(ctx, patchFormat("--stdin")...)
	if err != nil {
		return false, err
	}
	ids, err := r.patchIDs(ctx, patches)
	return slices.Contains(ids, id), err
}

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
