package git

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// withIndex returns the tree of a commit after edit has worked on an index of its own.
func (r Repo) withIndex(ctx context.Context, commit string, edit func(call) error) (string, error) {
	dir, err := os.MkdirTemp(r.State(), "index-")
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(dir)
	c := call{dir: r.Root, env: []string{"GIT_INDEX_FILE=" + filepath.Join(dir, "index"), "GIT_LITERAL_PATHSPECS=1"},
		settings: []string{"core.splitIndex=false", "core.sparseCheckout=false", "core.safecrlf=false"}}
	if _, err := c.run(ctx, "read-tree", commit); err != nil {
		return "", err
	}
	if err := edit(c); err != nil {
		return "", err
	}
	return c.run(ctx, "write-tree")
}

// Gather returns a commit's tree with the wanted files below dir as the main work tree
// has them. It leaves out what git ignores, and never looks into another repository.
func (r Repo) Gather(ctx context.Context, commit, dir string, wanted func(path string) bool) (string, error) {
	return r.withIndex(ctx, commit, func(c call) error {
		output, err := c.run(ctx, "ls-files", "-z", "--cached", "--others", "--exclude-standard", "--", dir)
		if err != nil {
			return err
		}
		return update(ctx, c, slices.DeleteFunc(fields(output), func(path string) bool { return !wanted(path) }), "--add", "--remove")
	})
}

// Overlay returns the tree of onto with each file that differs between from and to as it is in to.
func (r Repo) Overlay(ctx context.Context, onto, from, to string) (string, error) {
	return r.withIndex(ctx, onto, func(c call) error { return r.stage(ctx, c, from, to) })
}

// Stage puts each file that differs between from and to in the main work tree's index as it is in to.
func (r Repo) Stage(ctx context.Context, from, to string) error {
	return r.stage(ctx, call{dir: r.Root}, from, to)
}

func (r Repo) stage(ctx context.Context, c call, from, to string) error {
	changes, err := r.Changes(ctx, from, to)
	if len(changes) == 0 {
		return err
	}
	var entries strings.Builder
	for _, change := range changes {
		fmt.Fprintf(&entries, "%s %s\t%s\x00", change.mode, change.object, change.Path)
	}
	c.input = entries.String()
	_, err = c.run(ctx, "update-index", "-z", "--index-info")
	return err
}

// update brings the index's entries for some paths up to date, in the way that the flags say.
func update(ctx context.Context, c call, paths []string, flags ...string) (err error) {
	if len(paths) > 0 {
		c.input = strings.Join(paths, "\x00") + "\x00"
		_, err = c.run(ctx, slices.Concat([]string{"update-index"}, flags, []string{"--replace", "-z", "--stdin"})...)
	}
	return err
}
