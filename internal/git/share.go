package git

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Has reports whether the repository holds a commit.
func (r Repo) Has(ctx context.Context, commit string) bool {
	_, err := r.run(ctx, "cat-file", "-e", commit+"^{commit}")
	return err == nil
}

// FirstCommit returns one that the checked-out history begins with, or "" if there is none.
func (r Repo) FirstCommit(ctx context.Context) string {
	commit, _ := r.run(ctx, "rev-list", "--max-parents=0", "--max-count=1", "HEAD", "--") // It fails for a repository with no commit.
	return commit
}

// HasRemote reports whether a remote of this name is set up.
func (r Repo) HasRemote(ctx context.Context, remote string) bool {
	_, err := r.run(ctx, "remote", "get-url", "--", remote)
	return err == nil
}

// Publish makes a ref of corpus's own name a commit on a remote. No hook runs.
func (r Repo) Publish(ctx context.Context, remote, ref, commit string) error {
	_, err := r.run(ctx, "push", "--quiet", "--no-follow-tags", remote, "+"+commit+":"+ref)
	return err
}

// SwapRemote moves a remote's branch on to a commit, provided that it is still at old.
// It is subject to the operator's pre-push hook.
func (r Repo) SwapRemote(ctx context.Context, remote, branch, old, commit string) error {
	ref := "refs/heads/" + branch
	_, err := call{dir: r.Root, hooks: true}.run(ctx, "push", "--quiet", "--no-follow-tags", "--force-with-lease="+ref+":"+old, remote, commit+":"+ref)
	return err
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

// Unpushed returns the files that the commits of tip which other lacks have changed.
func (r Repo) Unpushed(ctx context.Context, other, tip string) ([]string, error) {
	output, err := r.run(ctx, "log", "--format=", "--name-only", "--no-renames", "--no-show-signature", "-m", "-z", other+".."+tip)
	return fields(output), err
}

// MergeBase returns the newest commit that two share.
func (r Repo) MergeBase(ctx context.Context, a, b string) (string, error) {
	return r.run(ctx, "merge-base", a, b)
}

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
		if files := slices.DeleteFunc(fields(output), func(path string) bool { return !wanted(path) }); err == nil && len(files) > 0 {
			c.input = strings.Join(files, "\x00") + "\x00"
			_, err = c.run(ctx, "update-index", "--add", "--remove", "--replace", "-z", "--stdin")
		}
		return err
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
	output, err := r.run(ctx, "diff-tree", "-r", "-z", "--no-renames", from, to)
	if err != nil || output == "" {
		return err
	}
	var entries strings.Builder
	for pair := range slices.Chunk(fields(output), 2) {
		about := strings.Fields(pair[0])
		fmt.Fprintf(&entries, "%s %s\t%s\x00", about[1], about[3], pair[1])
	}
	c.input = entries.String()
	_, err = c.run(ctx, "update-index", "-z", "--index-info")
	return err
}
