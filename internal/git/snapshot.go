package git

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"
)

// Snapshot stores what the files hold, committed or not, and returns the tree object.
// It leaves out the untracked files that are ignored or skipped, and repositories
// within the tree, which it lists. `git add` would run a submodule's own config.
func (t Tree) Snapshot(ctx context.Context, base string, skip func(path string) bool) (tree string, nested []string, err error) {
	scratch, err := os.MkdirTemp(t.Home, "seal-")
	if err != nil {
		return "", nil, err
	}
	defer os.RemoveAll(scratch)
	index := filepath.Join(scratch, "index")
	c, err := t.filtering(ctx, index)
	if err != nil {
		return "", nil, err
	}
	if err = copyDated(t.index(), index); errors.Is(err, fs.ErrNotExist) { // `git clean` spares only the files.
		_, err = c.run(ctx, "read-tree", base)
	}
	if err != nil {
		return "", nil, err
	}
	var differing string
	var untracked []string
	var group errgroup.Group
	group.Go(func() (err error) {
		differing, err = c.run(ctx, "diff-files", "-z", "--no-renames", "--ignore-submodules=dirty")
		return err
	})
	group.Go(func() (err error) {
		untracked, err = others(ctx, c, "--exclude-standard")
		return err
	})
	if err := group.Wait(); err != nil {
		return "", nil, err
	}
	var gone, present []string
	for _, change := range changes(differing) {
		if change.Status == "D" {
			gone = append(gone, change.Path)
		} else {
			present = append(present, change.Path)
		}
	}
	for _, name := range slices.DeleteFunc(untracked, skip) {
		if strings.HasSuffix(name, "/") {
			nested = append(nested, name)
		} else {
			present = append(present, name)
		}
	}
	if err := errors.Join(update(ctx, c, gone, "--force-remove"), update(ctx, c, present, "--add")); err != nil {
		return "", nil, fmt.Errorf("read the tree: %w", err)
	}
	tree, err = c.run(ctx, "write-tree")
	return tree, nested, err
}
