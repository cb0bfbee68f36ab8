// Package desk keeps a seat's folders: its private desk and its public locker.
//
// A seat controls what is inside both, so everything here goes through [os.Root]:
// a symbolic link that a seat plants never leads corpus outside the folder.
package desk

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"time"

	"corpus/internal/project"
	"corpus/spec"
)

// CharterFile is the name of the rendered charter in a desk.
const CharterFile = "AGENTS.md"

// Folders are one seat's folders.
type Folders struct {
	Desk, Locker string

	project project.Project
	seat    string
}

// Of returns the folders of the named seat.
func Of(p project.Project, org spec.Org, seat string) Folders {
	base := p.Resolve(org.Dir)
	return Folders{Desk: filepath.Join(base, spec.Desks, seat), Locker: filepath.Join(base, seat), project: p, seat: seat}
}

// Repair is what Ensure had to do.
type Repair string

// The repairs.
const (
	Intact          Repair = ""
	DeskMade        Repair = "made its desk"
	LockerMade      Repair = "made its locker"
	CharterRendered Repair = "rendered its charter"
)

// Ensure makes whatever is missing and renders the charter if it differs. It writes
// nothing when all is well.
func (f Folders) Ensure(charter string) (Repair, error) {
	repair := Intact
	if _, err := os.Stat(f.Locker); errors.Is(err, fs.ErrNotExist) {
		if err := f.makeLocker(); err != nil {
			return Intact, fmt.Errorf("make the locker of %s: %w", f.seat, err)
		}
		repair = LockerMade
	}
	if _, err := os.Stat(f.Desk); errors.Is(err, fs.ErrNotExist) {
		if err := f.makeDesk(charter); err != nil {
			return Intact, fmt.Errorf("make the desk of %s: %w", f.seat, err)
		}
		return DeskMade, nil
	}
	changed, err := Write(f.Desk, CharterFile, []byte(charter))
	if changed {
		repair = CharterRendered
	}
	return repair, err
}

func (f Folders) makeLocker() error {
	if err := f.EnsureLockerFolders(); err != nil {
		return err
	}
	readme := fmt.Sprintf("# %s\n\nThis is the locker of the seat %[1]q: its reports, handoffs, deliverables and practices.\nIt stays when the seat leaves.\n", f.seat)
	return os.WriteFile(filepath.Join(f.Locker, "README.md"), []byte(readme), 0o644)
}

// EnsureLockerFolders makes the locker's folders. Git does not track empty ones, so
// a fresh clone has the locker without them.
func (f Folders) EnsureLockerFolders() error {
	return makeFolders(f.Locker, "reports", "handoffs", "deliverables", "practices")
}

// makeDesk builds the desk aside and renames it into place, so that a desk which
// exists is whole and two repairs at once do not mix.
func (f Folders) makeDesk(charter string) error {
	desks := filepath.Dir(f.Desk)
	if err := project.MakeIgnored(desks); err != nil {
		return err
	}
	draft, err := os.MkdirTemp(desks, ".new-")
	if err != nil {
		return err
	}
	err = errors.Join(
		os.Mkdir(filepath.Join(draft, memoryDir), 0o755),
		os.Mkdir(filepath.Join(draft, "scratch"), 0o755),
		os.WriteFile(filepath.Join(draft, CharterFile), []byte(charter), 0o644),
		f.restoreMemory(draft),
	)
	if err == nil {
		if err = os.Rename(draft, f.Desk); err == nil {
			return nil
		} else if errors.Is(err, fs.ErrExist) {
			err = nil
		}
	}
	return errors.Join(err, os.RemoveAll(draft))
}

func makeFolders(dir string, names ...string) error {
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	for _, name := range names {
		if err := os.Mkdir(filepath.Join(dir, name), 0o755); err != nil && !errors.Is(err, fs.ErrExist) {
			return err
		}
	}
	return nil
}

// Write puts a file below dir, a folder that a seat controls, unless it is there
// already. It replaces whatever has the name and reports whether it wrote.
func Write(dir, name string, content []byte) (bool, error) {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return false, err
	}
	defer root.Close()
	info, err := root.Lstat(name)
	if err == nil && info.Mode().IsRegular() && info.Size() == int64(len(content)) {
		if have, err := readHead(unblocking{root}, name, info.Size()); err == nil && bytes.Equal(have, content) {
			return false, nil
		}
	}
	draft := fmt.Sprintf("%s.%d.%d", name, os.Getpid(), time.Now().UnixNano())
	if err == nil && info.IsDir() {
		if err := root.Rename(name, draft+".moved"); err != nil {
			return false, err
		}
	}
	if err := root.MkdirAll(path.Dir(name), 0o755); err != nil {
		return false, err
	}
	if err := root.WriteFile(draft, content, 0o644); err != nil {
		return false, errors.Join(err, root.RemoveAll(draft))
	}
	return true, root.Rename(draft, name)
}

// Archive moves the desk, and the saved copy of its memory, into the archive under
// the given label. It does nothing about what has moved already.
func (f Folders) Archive(label string) error {
	archive := f.project.State("archive", f.seat, label)
	return errors.Join(move(f.Desk, filepath.Join(archive, "desk")), move(f.savedMemory(), filepath.Join(archive, "saved-memory")))
}

// MoveTo moves the desk and the locker, if they exist, to where another org.dir has them.
func (f Folders) MoveTo(to Folders) error {
	return errors.Join(project.MakeIgnored(filepath.Dir(to.Desk)), move(f.Desk, to.Desk), move(f.Locker, to.Locker))
}
