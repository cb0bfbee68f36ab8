package git

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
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
