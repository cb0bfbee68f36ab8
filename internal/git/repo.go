package git

import (
	"context"
	"slices"
	"strings"

	"corpus/internal/project"
)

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

	// mode and object are what the path has afterwards: zeros, if it has gone.
	mode, object string
}

// changes reads the raw format, without renames.
func changes(output string) (all []Change) {
	for pair := range slices.Chunk(fields(output), 2) {
		about := strings.Fields(pair[0])
		all = append(all, Change{Path: pair[1], Status: about[4], NewMode: about[0] != ":"+about[1], mode: about[1], object: about[3]})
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

// Unpushed returns the files that the commits of tip which other lacks have changed.
func (r Repo) Unpushed(ctx context.Context, other, tip string) ([]string, error) {
	output, err := r.run(ctx, "log", "--format=", "--name-only", "--no-renames", "--no-show-signature", "-m", "-z", other+".."+tip)
	return fields(output), err
}

// MergeBase returns the newest commit that two share.
func (r Repo) MergeBase(ctx context.Context, a, b string) (string, error) {
	return r.run(ctx, "merge-base", a, b)
}
