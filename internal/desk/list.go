package desk

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
	"syscall"
	"time"

	"corpus/internal/project"
	"corpus/spec"
)

// maxLocker is the most entries of one locker that are looked at.
const maxLocker = 100_000

// LockerFile is a regular file in a locker.
type LockerFile struct {
	Name    string
	Size    int64
	Changed time.Time
}

// Stamp returns a value that changes when its content does.
func (l LockerFile) Stamp() string { return fmt.Sprint(l.Size, l.Changed.UnixNano()) }

// ListLocker returns the regular files below one folder of the locker, by name. It follows
// no link and enters no repository's own folder. A folder that cannot be read hides only
// itself: the others' files are returned along with the error.
func (f Folders) ListLocker(folder string) (files []LockerFile, err error) {
	root, err := os.OpenRoot(f.Locker)
	if err != nil {
		return nil, fmt.Errorf("its locker cannot be read: %w", err)
	}
	defer root.Close()
	for pending, seen := []string{folder}, 0; len(pending) > 0; pending = pending[1:] {
		entries, failed := entriesOf(root, pending[0])
		if seen += len(entries); seen > maxLocker {
			err = errors.Join(err, fmt.Errorf("it has over %d entries", maxLocker))
			break
		}
		err = errors.Join(err, failed)
		for _, entry := range entries {
			if name := path.Join(pending[0], entry.Name()); entry.Mode().IsRegular() {
				files = append(files, LockerFile{name, entry.Size(), entry.ModTime()})
			} else if entry.IsDir() && entry.Name() != ".git" {
				pending = append(pending, name)
			}
		}
	}
	slices.SortFunc(files, func(a, b LockerFile) int { return strings.Compare(a.Name, b.Name) })
	if err != nil {
		err = fmt.Errorf("its locker cannot be read whole: %w", err)
	}
	return files, err
}

func entriesOf(root *os.Root, dir string) ([]fs.FileInfo, error) {
	folder, err := root.OpenFile(dir, os.O_RDONLY|syscall.O_DIRECTORY, 0) // So a pipe in its place is not waited for.
	if err != nil {
		return nil, err
	}
	defer folder.Close()
	return folder.Readdir(-1)
}

// ReadLocker returns the start of one file in the locker.
func (f Folders) ReadLocker(name string, limit int64) ([]byte, error) {
	root, err := os.OpenRoot(f.Locker)
	if err != nil {
		return nil, err
	}
	defer root.Close()
	return readHead(unblocking{root}, name, limit)
}

// ReadText is [Folders.ReadLocker] for text, however it was saved.
func (f Folders) ReadText(name string, limit int64) ([]byte, error) {
	content, err := f.ReadLocker(name, limit)
	if err != nil {
		return nil, err
	}
	return spec.Text(content)
}

// Lockers returns the names of the seats that have a locker, those that have left included.
func Lockers(p project.Project, org spec.Org) (seats []string, err error) {
	entries, err := os.ReadDir(p.Resolve(org.Dir))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	for _, entry := range entries {
		if seat := entry.Name(); entry.IsDir() && spec.ValidName(seat) && seat != spec.Desks {
			seats = append(seats, seat)
		}
	}
	return seats, err
}
