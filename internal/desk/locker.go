package desk

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"corpus/internal/project"
)

// OrderBookFile is the name of the rendered order book in a locker.
const OrderBookFile = "order-book.md"

// LastRecord returns when the seat last changed a file in its locker, or zero. The
// files that corpus itself writes there do not count.
func (f Folders) LastRecord() (last time.Time, err error) {
	files, err := f.ListLocker(".")
	for _, file := range files {
		if !slices.Contains(rendered(), file.Name) && file.Changed.After(last) {
			last = file.Changed
		}
	}
	return last, err
}

// rendered returns the files in a locker that are corpus's work.
func rendered() []string { return []string{"README.md", OrderBookFile} }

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
