package host

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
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

// Skills copies skills' folders into one, and returns its path.
func (f *Files) Skills(name string, skills []string) string {
	for _, skill := range skills {
		f.create(filepath.Join(name, filepath.Base(skill)), func(path string) error { return os.CopyFS(path, os.DirFS(skill)) })
	}
	return filepath.Join(f.Dir, name)
}

// Unset writes a shell script that unsets variables, and returns its path. Sourced
// before each of the agent's commands, it keeps a key out of their output.
func (f *Files) Unset(variables ...string) string {
	return f.Write("unset.sh", "unset "+strings.Join(variables, " ")+"\n")
}
