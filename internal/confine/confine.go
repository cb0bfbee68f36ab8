// Package confine starts programs that the kernel holds to a list of folders.
package confine

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// Policy says what a confined program, and all that it starts, may touch. It may
// read whatever the user may, apart from Hidden. All paths are absolute.
type Policy struct {
	// Write lists the folders that it may change.
	Write []string
	// Hidden lists the paths whose files it may not read.
	Hidden []string
	// Read lists exceptions within Hidden.
	Read []string
	// Sockets lists the folders, besides Write, whose sockets it may connect to.
	Sockets []string
	// Protected lists the paths that must stay out of reach. A policy is refused if
	// a folder of Write holds one, as it might through a symbolic link.
	Protected []string
	// Canary is a writable folder outside Write. A write there proves, each time,
	// that the confinement holds.
	Canary string
}

// ErrUnavailable is wrapped by the error of a system where confinement does not hold.
var ErrUnavailable = errors.New("confinement does not hold on this system")

func unavailable(cause error) error {
	return fmt.Errorf("%w: %w; to run a seat unconfined, declare sandbox: \"off\" for it", ErrUnavailable, cause)
}

// Start calls start, which must start cmd and nothing else, so that cmd runs
// confined. It does not call start unless a forbidden write has just failed.
func (p Policy) Start(cmd *exec.Cmd, start func() error) error {
	links := resolver{}
	p.Write, p.Hidden, p.Read = links.all(p.Write), links.all(p.Hidden), links.all(p.Read)
	p.Protected = slices.Concat(links.all(p.Protected), p.Hidden)
	for _, path := range p.Protected {
		if i := slices.IndexFunc(p.Write, func(dir string) bool { return within(path, dir) }); i >= 0 {
			return fmt.Errorf("cannot let a run write %s, which holds %s", p.Write[i], path)
		}
	}
	return p.start(cmd, start)
}

// resolver follows symbolic links, as the kernel will. It remembers each folder, since
// a policy names a hundred paths in a few.
type resolver map[string]string

func (known resolver) all(paths []string) []string {
	out := make([]string, len(paths))
	for i, path := range paths {
		out[i] = known.resolve(filepath.Clean(path))
	}
	return out
}

func (known resolver) resolve(path string) string {
	parent := filepath.Dir(path)
	if target, ok := known[path]; ok || parent == path {
		return cmp.Or(target, path)
	}
	known[path] = filepath.Join(known.resolve(parent), filepath.Base(path))
	if _, err := os.Readlink(known[path]); err == nil {
		if target, err := filepath.EvalSymlinks(known[path]); err == nil {
			known[path] = target
		}
	}
	return known[path]
}

// Resolve returns an absolute path with the symbolic links in its existing part followed.
func Resolve(path string) string { return resolver{}.resolve(filepath.Clean(path)) }

func within(path, dir string) bool {
	rest, ok := strings.CutPrefix(path, dir)
	return ok && (rest == "" || rest[0] == '/' || dir == "/")
}

func (p Policy) canary() string {
	return filepath.Join(p.Canary, fmt.Sprintf("canary-%d", os.Getpid()))
}
