package git

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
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

// removePipes frees a git that is waiting on a named pipe in place of one of its own
// files, such as .gitignore. A pipe holds nothing, so nothing is lost.
func removePipes(dir string) {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return
	}
	defer root.Close()
	_ = fs.WalkDir(root.FS(), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type() == fs.ModeNamedPipe && strings.Contains("/"+name, "/.git") {
			// A writer that comes and goes ends the wait with an empty file.
			if writer, err := root.OpenFile(name, os.O_RDWR|syscall.O_NONBLOCK, 0); err == nil {
				defer writer.Close()
			}
			_ = root.Remove(name)
		}
		return nil
	})
}
