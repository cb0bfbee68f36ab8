package git

import (
	"context"
	"strings"
)

// Fetch brings a remote's ref to a ref of corpus's own, and returns its tip.
func (r Repo) Fetch(ctx context.Context, remote, theirs, ref string) (string, error) {
	if _, err := r.run(ctx, "fetch", "--quiet", "--no-tags", "--no-write-fetch-head", "--no-recurse-submodules", "--no-auto-gc", "--refmap=",
		remote, "+"+theirs+":"+ref); err != nil {
		return "", err
	}
	return r.Resolve(ctx, ref)
}

// RemoteTip returns the commit at the end of a remote's branch, or "" if it has none.
func (r Repo) RemoteTip(ctx context.Context, remote, branch string) (string, error) {
	output, err := r.run(ctx, "ls-remote", remote, "refs/heads/"+branch)
	commit, _, _ := strings.Cut(output, "\t")
	return commit, err
}

// Push makes a commit a branch of a remote, as the operator would: never by force,
// and subject to their pre-push hook.
func (r Repo) Push(ctx context.Context, remote, commit, branch string) error {
	return push(ctx, call{dir: r.Root, hooks: true}, remote, commit+":refs/heads/"+branch)
}

func push(ctx context.Context, c call, args ...string) error {
	_, err := c.run(ctx, append([]string{"push", "--quiet", "--no-follow-tags"}, args...)...)
	return err
}

// HasRemote reports whether a remote of this name is set up.
func (r Repo) HasRemote(ctx context.Context, remote string) bool {
	_, err := r.run(ctx, "remote", "get-url", "--", remote)
	return err == nil
}

// Publish makes a ref of corpus's own name a commit on a remote. No hook runs.
func (r Repo) Publish(ctx context.Context, remote, ref, commit string) error {
	return push(ctx, call{dir: r.Root}, remote, "+"+commit+":"+ref)
}

// SwapRemote moves a remote's branch on to a commit, provided that it is still at old.
// It is subject to the operator's pre-push hook.
func (r Repo) SwapRemote(ctx context.Context, remote, branch, old, commit string) error {
	ref := "refs/heads/" + branch
	return push(ctx, call{dir: r.Root, hooks: true}, "--force-with-lease="+ref+":"+old, remote, commit+":"+ref)
}
