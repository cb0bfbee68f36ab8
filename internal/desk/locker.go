package desk

import (
	"errors"
	"fmt"
	"io/fs"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"time"

	"corpus/internal/project"
)

// OrderBookFile is the name of the rendered order book in a locker.
const OrderBookFile = "order-book.md"

// maxLocker is the most files of one locker that are looked at.
const maxLocker = 100_000

// LastRecord returns when the seat last changed a file in its locker, or zero. The
// files that corpus itself writes there do not count.
func (f Folders) LastRecord() (last time.Time, err error) {
	root, err := os.OpenRoot(f.Locker)
	if err != nil {
		return last, fmt.Errorf("its locker cannot be read: %w", err)
	}
	defer root.Close()
	seen := 0
	err = fs.WalkDir(unblocking{root}, ".", func(name string, entry fs.DirEntry, err error) error {
		if seen++; err != nil || seen > maxLocker {
			return errors.Join(errors.New("its locker cannot be read whole"), err)
		}
		if info, err := entry.Info(); err == nil && !entry.IsDir() && !slices.Contains(rendered(), name) && info.ModTime().After(last) {
			last = info.ModTime()
		}
		return nil
	})
	return last, err
}

// rendered returns the files in a locker that are corpus's work.
func rendered() []string { return []string{"README.md", OrderBookFile} }

// Files yields the name and content of each regular file, up to a size, that is below
// a subfolder of dir, a folder that a seat controls. It passes over what it cannot read.
func Files(dir, subfolder string, maxSize int64) iter.Seq2[string, []byte] {
	return func(yield func(string, []byte) bool) {
		root, err := os.OpenRoot(dir)
		if err != nil {
			return
		}
		defer root.Close()
		_ = fs.WalkDir(unblocking{root}, subfolder, func(name string, entry fs.DirEntry, err error) error {
			if err != nil || !entry.Type().IsRegular() {
				return nil //nolint:nilerr // One unreadable file hides no other.
			}
			if info, err := entry.Info(); err == nil && info.Size() <= maxSize {
				if content, err := readHead(unblocking{root}, name, maxSize); err == nil && !yield(name, content) {
					return fs.SkipAll
				}
			}
			return nil
		})
	}
}

// LastArchive returns the label of the seat's most recently archived desk, or "".
func (f Folders) LastArchive() string {
	labels, _ := os.ReadDir(f.project.State("archive", f.seat)) // With no archive there is nothing to offer.
	for _, label := range slices.Backward(labels) {
		if _, err := os.Stat(f.project.State("archive", f.seat, label.Name(), "desk")); err == nil {
			return label.Name()
		}
	}
	return ""
}

// Restore moves an archived desk back. It does nothing about what has moved already.
func (f Folders) Restore(label string) error {
	archive := f.project.State("archive", f.seat, label)
	if err := errors.Join(project.MakeIgnored(filepath.Dir(f.Desk)), move(filepath.Join(archive, "desk"), f.Desk)); errors.Is(err, fs.ErrExist) {
		return nil // Someone has put a desk there, so the archive stays.
	} else if err != nil {
		return err
	}
	return move(filepath.Join(archive, "saved-memory"), f.savedMemory())
}

// File puts a file in the locker, which it makes if need be.
func (f Folders) File(name string, content []byte) error {
	_, err := os.Lstat(f.Locker)
	if errors.Is(err, fs.ErrNotExist) {
		err = f.makeLocker()
	}
	if err == nil {
		_, err = Write(f.Locker, name, content)
	}
	if err != nil {
		return fmt.Errorf("write %s in the locker of %s: %w", name, f.seat, err)
	}
	return nil
}

// LockerFile is a regular file in a locker.
type LockerFile struct {
	Name string
	// Stamp changes when its content does.
	Stamp string
	root  *os.Root
}

// WalkLocker visits each regular file that can be found in the locker. It follows no
// link and enters no repository's own folder.
func (f Folders) WalkLocker(visit func(LockerFile)) {
	root, err := os.OpenRoot(f.Locker)
	if err != nil {
		return
	}
	defer root.Close()
	_ = fs.WalkDir(unblocking{root}, ".", func(name string, entry fs.DirEntry, err error) error { // A folder that its seat has locked hides only itself.
		if err != nil || entry.IsDir() && entry.Name() == ".git" {
			return fs.SkipDir
		}
		if info, err := entry.Info(); err == nil && info.Mode().IsRegular() {
			visit(LockerFile{name, fmt.Sprint(info.Size(), info.ModTime().UnixNano()), root})
		}
		return nil
	})
}

// Head returns the start of the file, during its visit.
func (l LockerFile) Head(limit int64) ([]byte, error) {
	return readHead(unblocking{l.root}, l.Name, limit)
}

// ReadLocker returns the start of one file in the locker.
func (f Folders) ReadLocker(name string, limit int64) ([]byte, error) {
	root, err := os.OpenRoot(f.Locker)
	if err != nil {
		return nil, err
	}
	defer root.Close()
	return LockerFile{Name: name, root: root}.Head(limit)
}
