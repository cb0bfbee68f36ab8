package desk

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"time"
)

const (
	memoryDir = "memory"
	// MaxMemory is the most of a desk's memory folder that is saved.
	MaxMemory = 64 << 20
)

func (f Folders) savedMemory() string { return f.project.State(memoryDir, f.seat) }

// SaveMemory brings the saved copy of the desk's memory folder up to date. A memory
// folder that has gone, as after `git clean`, leaves the copy alone.
func (f Folders) SaveMemory() error {
	if err := mirror(f.Desk, memoryDir, f.savedMemory()); err != nil {
		return fmt.Errorf("save the memory of %s: %w", f.seat, err)
	}
	return nil
}

func (f Folders) restoreMemory(desk string) error {
	return mirror(filepath.Dir(f.savedMemory()), f.seat, filepath.Join(desk, memoryDir))
}

// stamp stands for a file's content.
type stamp struct {
	size     int64
	modified int64
}

// mirror makes the regular files below to equal those below the folder parent/name.
func mirror(parent, name, to string) error {
	var want map[string]stamp
	root, err := os.OpenRoot(parent)
	from, _ := fs.Sub(unblocking{root}, name) // The name is a valid one.
	if err == nil {
		defer root.Close()
		want, err = stamps(from)
	}
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	have, _ := stamps(os.DirFS(to)) // What cannot be read is copied again.
	if maps.Equal(want, have) {
		return nil
	}
	if err := os.MkdirAll(to, 0o755); err != nil {
		return err
	}
	for file := range have {
		if _, kept := want[file]; !kept {
			err = errors.Join(err, os.Remove(filepath.Join(to, file)))
		}
	}
	for file, s := range want {
		if have[file] != s {
			err = errors.Join(err, copyFile(from, to, file, s))
		}
	}
	return err
}

func stamps(fsys fs.FS) (map[string]stamp, error) {
	found, total := map[string]stamp{}, int64(0)
	return found, fs.WalkDir(fsys, ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && name == "." && !entry.IsDir() {
			return errors.New("it is not a folder")
		}
		if err != nil || !entry.Type().IsRegular() {
			return err
		}
		info, err := entry.Info()
		if err != nil {
			return err
		}
		if total += info.Size(); total > MaxMemory {
			return fmt.Errorf("it is larger than the limit of %d MiB", MaxMemory>>20)
		}
		found[name] = stamp{info.Size(), info.ModTime().UnixNano()}
		return nil
	})
}

func copyFile(from fs.FS, to, name string, s stamp) error {
	content, err := readHead(from, name, MaxMemory)
	if err != nil {
		return err
	}
	if _, err := Write(to, name, content); err != nil {
		return err
	}
	return os.Chtimes(filepath.Join(to, name), time.Time{}, time.Unix(0, s.modified))
}
