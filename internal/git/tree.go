package git

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"

	"corpus/internal/project"
)

// Tree is a work tree that untrusted programs write. Its files are in [Tree.Dir], with
// a repository of their own that borrows the project's objects. corpus never uses
// that repository, whose hooks and config anyone may have set: it works from outside,
// with the project's git folder and an index that it keeps beside the files.
type Tree struct {
	Repo Repo
	// Home holds the files and the index. It can be moved.
	Home string
}

// Dir returns the folder of the files.
func (t Tree) Dir() string { return filepath.Join(t.Home, "tree") }

func (t Tree) index() string { return filepath.Join(t.Home, "index") }

// outside returns a call on the files, with the given index.
func (t Tree) outside(index string) call {
	env := []string{"GIT_DIR=" + t.Repo.CommonDir, "GIT_WORK_TREE=" + t.Dir(), "GIT_INDEX_FILE=" + index}
	// The operator's settings for their own checkout must not make git overlook a change here.
	settings := []string{
		"core.sparseCheckout=false", "core.splitIndex=false", "core.untrackedCache=false", "core.ignoreStat=false", "core.trustctime=true",
		"core.checkStat=default", "core.safecrlf=false", "submodule.recurse=false", "checkout.workers=0",
	}
	return call{dir: t.Dir(), env: env, settings: settings, untrusted: true}
}

// Fill makes the tree hold exactly a commit. It rewrites only the files that differ,
// so a tree that has been used before is far quicker to fill than a new one.
func (t Tree) Fill(ctx context.Context, commit string) error {
	if t.scrub(ctx) != nil || t.Restore(ctx, commit) != nil {
		if err := errors.Join(project.RemoveAll(t.Home), os.MkdirAll(t.Dir(), 0o750)); err != nil {
			return err
		}
		if err := t.Restore(ctx, commit); err != nil {
			return err
		}
	}
	return t.initialise(ctx, commit)
}

// Restore makes the tracked files those of a commit, and leaves the others.
func (t Tree) Restore(ctx context.Context, commit string) error {
	c, err := t.filtering(ctx, t.index())
	if err == nil {
		_, err = c.run(ctx, "read-tree", "--reset", "-u", commit)
	}
	return err
}

// scrub removes all that the index does not list. `git clean` would spare repositories.
func (t Tree) scrub(ctx context.Context) error {
	root, err := os.OpenRoot(t.Dir())
	if err != nil {
		return err
	}
	defer root.Close()
	output, err := t.outside(t.index()).run(ctx, "ls-files", "-z")
	if err != nil {
		return err
	}
	isDir := map[string]bool{".": true}
	for _, name := range fields(output) {
		isDir[name] = false
		for dir := path.Dir(name); !isDir[dir]; dir = path.Dir(dir) {
			isDir[dir] = true
		}
	}
	// The walk follows no link, and nothing else is using the tree.
	return fs.WalkDir(os.DirFS(t.Dir()), ".", func(name string, entry fs.DirEntry, err error) error {
		if dir, listed := isDir[name]; err != nil || listed && dir == entry.IsDir() {
			return err
		}
		if err := root.RemoveAll(name); err != nil || !entry.IsDir() {
			return err
		}
		return fs.SkipDir
	})
}

// alternates is the file that says whose objects a tree's repository borrows.
const alternates = ".git/objects/info/alternates"

func (t Tree) lender() []byte { return []byte(filepath.Join(t.Repo.CommonDir, "objects") + "\n") }

// Relink lets the tree's own repository, if it has one, find the project's objects
// wherever the project is now. Nothing may be at work in the tree.
func (t Tree) Relink() error {
	root, err := os.OpenRoot(t.Dir())
	if err != nil {
		return nil // There is no repository.
	}
	defer root.Close()
	if root.Remove(alternates) != nil {
		return nil // Its maker has done away with it.
	}
	return root.WriteFile(alternates, t.lender(), 0o600)
}

// initialise gives files that nobody has touched yet their own repository.
func (t Tree) initialise(ctx context.Context, commit string) error {
	const sha1Digits = 40
	format, own := "sha1", filepath.Join(t.Dir(), ".git")
	if len(commit) > sha1Digits {
		format = "sha256"
	}
	if _, err := Run(ctx, t.Dir(), "init", "--quiet", "--template=", "--initial-branch=work", "--object-format="+format); err != nil {
		return err
	}
	err := errors.Join(
		os.WriteFile(filepath.Join(t.Dir(), alternates), t.lender(), 0o600),
		os.Mkdir(filepath.Join(own, "info"), 0o750), copyDated(t.index(), filepath.Join(own, "index")))
	for _, name := range []string{"shallow", "info/exclude"} {
		if failed := copyDated(filepath.Join(t.Repo.CommonDir, name), filepath.Join(own, name)); !errors.Is(failed, fs.ErrNotExist) {
			err = errors.Join(err, failed)
		}
	}
	if err == nil {
		_, err = Run(ctx, t.Dir(), "update-ref", "HEAD", commit)
	}
	return err
}

// copyDated copies a file with its time, by which git knows what an index can vouch for.
func copyDated(from, to string) error {
	info, err := os.Stat(from)
	if err != nil {
		return err
	}
	content, err := os.ReadFile(from)
	return errors.Join(err, os.WriteFile(to, content, 0o600), os.Chtimes(to, info.ModTime(), info.ModTime()))
}

// Untracked returns the files that are neither tracked nor ignored. A repository
// within the tree is one entry that ends in a slash.
func (t Tree) Untracked(ctx context.Context) ([]string, error) {
	return others(ctx, t.outside(t.index()), "--exclude-standard")
}

// Extras returns all that is not tracked, ignored or not, with a whole folder as one entry.
func (t Tree) Extras(ctx context.Context) ([]string, error) {
	return others(ctx, t.outside(t.index()), "--directory")
}

func others(ctx context.Context, c call, args ...string) ([]string, error) {
	output, err := c.run(ctx, append([]string{"ls-files", "-z", "--others"}, args...)...)
	return fields(output), err
}

// Untracked returns the files of the main checkout, ignored or not, that git does not
// track and that the pathspecs select.
func (r Repo) Untracked(ctx context.Context, pathspecs []string) ([]string, error) {
	return others(ctx, call{dir: r.Root}, append([]string{"--"}, pathspecs...)...)
}
