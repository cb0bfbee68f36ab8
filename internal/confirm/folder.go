package confirm

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"corpus/internal/project"
)

// Folder is where confirmation files are dropped.
type Folder string

// Entry is one file in the folder. It confirms nothing if Err is set.
type Entry struct {
	Name string
	Confirmation
	Err error
}

// Read returns the folder's files, in order of name.
func (f Folder) Read() ([]Entry, error) {
	listed, err := os.ReadDir(string(f))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("read the confirmations: %w", err)
	}
	var entries []Entry
	for _, file := range listed {
		if name := file.Name(); !file.IsDir() && strings.HasSuffix(name, ".json") && !strings.HasPrefix(name, ".") {
			if c, err := f.read(name); !errors.Is(err, fs.ErrNotExist) {
				entries = append(entries, Entry{name, c, err})
			}
		}
	}
	return entries, nil
}

func (f Folder) read(name string) (Confirmation, error) {
	file, err := os.OpenFile(filepath.Join(string(f), name), os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return Confirmation{}, fmt.Errorf("cannot be read: %w", err)
	}
	defer file.Close()
	return Parse(file)
}

// Write puts a confirmation in the folder, whole or not at all, and returns its path.
func (f Folder) Write(c Confirmation) (string, error) {
	path := filepath.Join(string(f), c.Digest[:16]+".json")
	return path, project.Keep(path, c.File)
}

// Shelve moves a file that has done its work into the subfolder "used".
func (f Folder) Shelve(e Entry) error {
	used := filepath.Join(string(f), "used")
	if err := os.MkdirAll(used, 0o750); err != nil {
		return err
	}
	return os.Rename(filepath.Join(string(f), e.Name), filepath.Join(used, e.Digest[:16]+".json"))
}
