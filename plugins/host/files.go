package host

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Files is a folder for what a program must be given as files. It is in the run's
// temporary folder, which corpus removes, and so never in the seat's working tree.
// It keeps its first error.
type Files struct {
	Dir string
	err error
}

// NewFiles makes an empty folder.
func NewFiles() *Files {
	dir, err := os.MkdirTemp("", "host-")
	return &Files{Dir: dir, err: err}
}

// Err returns the first failure.
func (f *Files) Err() error { return f.err }

func (f *Files) create(name string, create func(path string) error) string {
	path := filepath.Join(f.Dir, name)
	if f.err == nil && !filepath.IsLocal(name) {
		f.err = fmt.Errorf("%q cannot be the name of a file", name)
	}
	if f.err == nil {
		f.err = errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), create(path))
	}
	return path
}

// Write writes a file and returns its path.
func (f *Files) Write(name, content string) string {
	return f.create(name, func(path string) error { return os.WriteFile(path, []byte(content), 0o600) })
}

// JSON writes a value as a file and returns its path.
func (f *Files) JSON(name string, value any) string {
	content, err := json.Marshal(value)
	f.err = cmp.Or(f.err, err)
	return f.Write(name, string(content))
}

// Link makes a symbolic link.
func (f *Files) Link(name, target string) {
	f.create(name, func(path string) error { return os.Symlink(target, path) })
}

// Skills copies skills' folders into one, and returns its path.
func (f *Files) Skills(name string, skills []string) string {
	for _, skill := range skills {
		f.create(filepath.Join(name, filepath.Base(skill)), func(path string) error { return os.CopyFS(path, os.DirFS(skill)) })
	}
	return filepath.Join(f.Dir, name)
}

// Restore writes a shell script, to be sourced before each of the agent's commands, and
// returns its path. It unsets the keys, which keeps them out of the commands' output,
// and undoes the settings, each NAME=VALUE, that are meant for the program alone.
func (f *Files) Restore(keys []string, settings ...string) string {
	var script strings.Builder
	for _, setting := range slices.Concat(keys, settings) {
		name, _, _ := strings.Cut(setting, "=")
		if value, set := os.LookupEnv(name); set && !slices.Contains(keys, name) {
			fmt.Fprintf(&script, "export %s='%s'\n", name, strings.ReplaceAll(value, "'", `'\''`))
		} else {
			fmt.Fprintf(&script, "unset %s\n", name)
		}
	}
	return f.Write("restore.sh", script.String())
}
