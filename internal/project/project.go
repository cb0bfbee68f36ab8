// Package project says where an organisation's files are.
package project

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// Project is the git repository that an organisation lives in. All paths are absolute.
type Project struct {
	// Checkout is the work tree that a command was run in. It holds the declarations.
	Checkout string
	// Root is the main work tree. It holds the desks, lockers and confirmations, and
	// differs from Checkout only in a linked work tree.
	Root string
	// GitDir is Checkout's own git folder, and CommonDir the one that all work trees share.
	GitDir, CommonDir string
}

// Find returns the project that contains dir. It reads what git would, since
// starting git costs a fifth of a whole plan.
func Find(dir string) (Project, error) {
	dir, err := filepath.Abs(dir)
	if err == nil {
		dir, err = filepath.EvalSymlinks(dir)
	}
	if err != nil {
		return Project{}, err
	}
	for at := dir; ; at = filepath.Dir(at) {
		if _, err := os.Stat(filepath.Join(at, ".git")); err == nil {
			return open(at)
		}
		if at == filepath.Dir(at) {
			return Project{}, fmt.Errorf("%s is not in a git repository, which an organisation needs: run `git init`", dir)
		}
	}
}

func open(checkout string) (Project, error) {
	p := Project{Checkout: checkout, Root: checkout}
	p.GitDir = follow(checkout, ".git", "gitdir:", filepath.Join(checkout, ".git"))
	p.CommonDir = follow(p.GitDir, "commondir", "", p.GitDir)
	if _, err := os.Stat(filepath.Join(p.GitDir, "HEAD")); err != nil {
		return Project{}, errors.Join(fmt.Errorf("the git repository at %s is damaged", checkout), err)
	}
	if p.CommonDir != p.GitDir && filepath.Base(p.CommonDir) == ".git" {
		p.Root = filepath.Dir(p.CommonDir)
	}
	return p, nil
}

// follow returns the path written in one of git's pointer files, if there is one.
func follow(dir, file, prefix, otherwise string) string {
	content, err := os.ReadFile(filepath.Join(dir, file))
	if err != nil {
		return otherwise
	}
	target := strings.TrimSpace(strings.TrimPrefix(string(content), prefix))
	if filepath.IsAbs(target) {
		return filepath.Clean(target)
	}
	return filepath.Join(dir, target)
}

// Main returns the project as seen from its main work tree.
func (p Project) Main() Project {
	if p.Checkout != p.Root {
		p.Checkout, p.GitDir = p.Root, p.CommonDir
	}
	return p
}

// State returns a path in the folder that holds what must survive `git clean`.
func (p Project) State(parts ...string) string {
	return filepath.Join(p.CommonDir, "corpus", filepath.Join(parts...))
}

// Control returns a path in the ignored folder at the project's root.
func (p Project) Control(parts ...string) string {
	return filepath.Join(p.Root, ".corpus", filepath.Join(parts...))
}

// MakeControl makes a folder within the control folder and returns its path.
func (p Project) MakeControl(parts ...string) (string, error) {
	if err := MakeIgnored(p.Control()); err != nil {
		return "", err
	}
	return p.Control(parts...), os.MkdirAll(p.Control(parts...), 0o750)
}

// Confirmations is the folder, within the control folder, that confirmation files go in.
const Confirmations = "confirmations"

// MakeIgnored makes a folder that git ignores, without touching the user's own rules.
func MakeIgnored(dir string) error {
	ignore := filepath.Join(dir, ".gitignore")
	if info, err := os.Stat(ignore); err == nil && info.Size() > 0 {
		return nil
	}
	if err := os.MkdirAll(dir, 0o750); err != nil {
		return err
	}
	return os.WriteFile(ignore, []byte("*\n"), 0o600)
}

// Resolve returns the absolute form of a path from the declarations, which is
// relative to the root, absolute, or begins with "~/".
func (p Project) Resolve(path string) string {
	if rest, ok := strings.CutPrefix(path+"/", "~/"); ok {
		home, _ := os.UserHomeDir() // Without one, the path matches nothing.
		return filepath.Join("/", home, rest)
	}
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(p.Root, path)
}
