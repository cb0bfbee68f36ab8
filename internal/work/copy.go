package work

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
)

// mentions reports whether any file or link below dir contains the text.
func mentions(dir, text string) (found bool, err error) {
	err = filepath.WalkDir(dir, func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		var content []byte
		if target, notLink := os.Readlink(name); notLink == nil {
			content = []byte(target)
		} else if content, err = os.ReadFile(name); err != nil {
			return err
		}
		if found = bytes.Contains(content, []byte(text)); found {
			return fs.SkipAll
		}
		return nil
	})
	return found, err
}

// copyInto copies the named files and folders from one folder to another. It replaces
// nothing, copies a link as a link, and follows none out of either folder.
func copyInto(to, from string, names []string) error {
	source, err := os.OpenRoot(from)
	if err != nil {
		return err
	}
	defer source.Close()
	target, err := os.OpenRoot(to)
	if err != nil {
		return err
	}
	defer target.Close()
	for _, name := range names {
		name = path.Clean(name)
		if err := errors.Join(target.MkdirAll(path.Dir(name), 0o755), copyEntry(target, source, name)); err != nil {
			return err
		}
	}
	return nil
}

func copyEntry(to, from *os.Root, name string) error {
	info, err := from.Lstat(name)
	switch {
	case err != nil:
		return err
	case info.IsDir():
		return copyFolder(to, from, name)
	case info.Mode().IsRegular():
		err = copyFile(to, from, name, info.Mode().Perm())
	case info.Mode()&fs.ModeSymlink != 0:
		var link string
		if link, err = from.Readlink(name); err == nil {
			err = to.Symlink(link, name)
		}
	}
	if errors.Is(err, fs.ErrExist) {
		return nil
	}
	return err
}

func copyFolder(to, from *os.Root, name string) error {
	if info, err := to.Lstat(name); err == nil && !info.IsDir() {
		return nil
	}
	if err := to.MkdirAll(name, 0o755); err != nil {
		return err
	}
	// Opening each folder saves walking down to it again for every file.
	source, err := from.OpenRoot(name)
	if err != nil {
		return err
	}
	defer source.Close()
	target, err := to.OpenRoot(name)
	if err != nil {
		return err
	}
	defer target.Close()
	entries, err := fs.ReadDir(source.FS(), ".")
	for i := 0; i < len(entries) && err == nil; i++ {
		err = copyEntry(target, source, entries[i].Name())
	}
	return err
}

func copyFile(to, from *os.Root, name string, mode fs.FileMode) error {
	source, err := from.Open(name)
	if err != nil {
		return err
	}
	defer source.Close()
	target, err := to.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return err
	}
	_, err = io.Copy(target, source)
	return errors.Join(err, target.Close())
}
