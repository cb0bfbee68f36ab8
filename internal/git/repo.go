package git

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"syscall"
	"time"

	"corpus/internal/project"
)

// call is one run of the git program.
type call struct {
	dir, input    string
	env, settings []string
	// hooks lets the repository's hooks run. They may be files that a landing has changed.
	hooks bool
	// untrusted says that dir may hold pipes where git expects files.
	untrusted bool
}

// run returns the output without its last line end, also if git fails.
func (c call) run(ctx context.Context, args ...string) (string, error) {
	settings := []string{"-c", "core.fsmonitor=false"}
	for _, setting := range c.settings {
		settings = append(settings, "-c", setting)
	}
	if !c.hooks {
		settings = append(settings, "-c", "core.hooksPath=/dev/null")
	}
	cmd := exec.CommandContext(ctx, "git", append(settings, args...)...)
	cmd.Dir, cmd.Env = c.dir, append(Environ(), c.env...)
	// Unlike SIGKILL, SIGTERM lets git remove its locks.
	cmd.Cancel, cmd.WaitDelay = func() error { return cmd.Process.Signal(syscall.SIGTERM) }, 2*time.Second
	if c.input != "" {
		cmd.Stdin = strings.NewReader(c.input)
	}
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	if c.untrusted { // Only a slow call pays for the search.
		defer time.AfterFunc(time.Second, func() { removePipes(c.dir) }).Stop()
	}
	out, err := cmd.Output()
	if errors.Is(err, exec.ErrWaitDelay) { // It succeeded, and a shared ssh connection holds its output open.
		err = nil
	}
	if err != nil {
		err = fmt.Errorf("git %s: %w: %s", args[0], err, strings.TrimSpace(stderr.String()))
	}
	return strings.TrimSuffix(string(out), "\n"), err
}

// Environ returns this process's variables, less those which, inside a git hook,
// would point every command at the hook's repository, and less the store's URL.
func Environ() []string {
	return slices.DeleteFunc(os.Environ(), func(variable string) bool {
		name, _, _ := strings.Cut(variable, "=")
		return slices.Contains([]string{"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", project.StateVariable}, name)
	})
}

// saidNo reports whether git exited with 1, which for a question is an answer.
func saidNo(err error) bool {
	var exit *exec.ExitError
	return errors.As(err, &exit) && exit.ExitCode() == 1
}

// fields splits output that -z has delimited.
func fields(output string) []string {
	return strings.FieldsFunc(output, func(r rune) bool { return r == 0 })
}

// Repo is a project's commits and refs.
type Repo struct{ project.Project }

func (r Repo) run(ctx context.Context, args ...string) (string, error) {
	return call{dir: r.Root}.run(ctx, args...)
}

// Resolve returns the object that a revision names.
func (r Repo) Resolve(ctx context.Context, revision string) (string, error) {
	return r.run(ctx, "rev-parse", "--verify", revision)
}

// Contains reports whether a commit is in the history of tip. One that git has
// pruned is in no history.
func (r Repo) Contains(ctx context.Context, tip, commit string) (bool, error) {
	_, err := r.run(ctx, "cat-file", "-e", commit)
	if err == nil {
		_, err = r.run(ctx, "merge-base", "--is-ancestor", commit, tip)
	}
	if saidNo(err) {
		return false, nil
	}
	return err == nil, err
}

// File returns a file's text in a commit, which is empty if it is not there.
func (r Repo) File(ctx context.Context, commit, path string) (string, error) {
	output, err := call{dir: r.Root, input: commit + ":" + path + "\n"}.run(ctx, "cat-file", "--batch=%(objecttype)")
	if text, ok := strings.CutPrefix(output, "blob\n"); ok {
		return text, err
	}
	return "", err
}

// Blobs returns git's entry for each file of a commit whose path is wanted.
func (r Repo) Blobs(ctx context.Context, commit string, wanted func(path string) bool) ([]string, error) {
	output, err := r.run(ctx, "ls-tree", "-rz", commit)
	return slices.DeleteFunc(fields(output), func(entry string) bool {
		_, path, _ := strings.Cut(entry, "\t")
		return !wanted(path)
	}), err
}

// Change is one path that differs between two trees.
type Change struct {
	Path string
	// Status is git's letter, such as A for added or D for deleted.
	Status string
	// NewMode is set if the path has come, gone, or changed its type or permissions.
	NewMode bool
}

// changes reads the raw format, without renames.
func changes(output string) (all []Change) {
	for pair := range slices.Chunk(fields(output), 2) {
		about := strings.Fields(pair[0])
		all = append(all, Change{Path: pair[1], Status: about[4], NewMode: about[0] != ":"+about[1]})
	}
	return all
}

// Changes returns git's account of what differs between two commits or trees.
func (r Repo) Changes(ctx context.Context, from, to string) ([]Change, error) {
	output, err := r.run(ctx, "diff-tree", "-r", "-z", "--no-renames", "--ignore-submodules=none", from, to)
	if err != nil {
		return nil, err
	}
	return changes(output), nil
}

// Identity returns the variables that make name the "AUTHOR" or "COMMITTER".
func Identity(role, name string) []string {
	return []string{"GIT_" + role + "_NAME=" + name, "GIT_" + role + "_EMAIL=" + name + "@corpus.invalid"}
}

// Commit makes a commit that no ref names yet. The operator is its committer, if git
// knows who that is.
func (r Repo) Commit(ctx context.Context, tree, parent, author, message string) (string, error) {
	c := call{dir: r.Root, input: message, env: Identity("AUTHOR", author)}
	commit, err := c.run(ctx, "commit-tree", "-p", parent, tree)
	if err != nil {
		c.env = append(c.env, Identity("COMMITTER", "corpus")...)
		commit, err = c.run(ctx, "commit-tree", "-p", parent, tree)
	}
	return commit, err
}

// Keep makes a ref of corpus's own name a commit.
func (r Repo) Keep(ctx context.Context, ref, commit string) error {
	_, err := r.run(ctx, "update-ref", ref, commit)
	return err
}

// Swap moves a branch, provided that it is still at old.
func (r Repo) Swap(ctx context.Context, branch, old, commit, why string) error {
	_, err := r.run(ctx, "update-ref", "-m", why, "refs/heads/"+branch, commit, old)
	return err
}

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
	_, err := call{dir: r.Root, hooks: true}.run(ctx, "push", "--quiet", "--no-follow-tags", remote, commit+":refs/heads/"+branch)
	return err
}
