// Package confine starts programs that the kernel holds to a list of folders.
package confine

import (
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
	p.Write, p.Hidden, p.Read = resolved(p.Write), resolved(p.Hidden), resolved(p.Read)
	p.Protected = slices.Concat(resolved(p.Protected), p.Hidden)
	for _, path := range p.Protected {
		if i := slices.IndexFunc(p.Write, func(dir string) bool { return within(path, dir) }); i >= 0 {
			return fmt.Errorf("cannot let a run write %s, which holds %s", p.Write[i], path)
		}
	}
	return p.start(cmd, start)
}

// resolved follows symbolic links, as the kernel will. A path that does not exist
// is resolved as far as it does.
func resolved(paths []string) []string {
	out := make([]string, len(paths))
	for i, path := range paths {
		out[i] = Resolve(path)
	}
	return out
}

// Resolve returns an absolute path with the symbolic links in its existing part followed.
func Resolve(path string) string {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		return target
	}
	if parent := filepath.Dir(path); parent != path {
		return filepath.Join(Resolve(parent), filepath.Base(path))
	}
	return path
}

func within(path, dir string) bool {
	return path == dir || strings.HasPrefix(path, strings.TrimSuffix(dir, "/")+"/")
}

func (p Policy) canary() string {
	return filepath.Join(p.Canary, fmt.Sprintf("canary-%d", os.Getpid()))
}
