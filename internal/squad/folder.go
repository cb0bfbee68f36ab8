package squad

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"slices"

	"corpus/spec"
)

// Read returns the files of the folder dir below root. Nothing outside root is read,
// whatever is done to the folder meanwhile.
func Read(root, dir string) (spec.Tree, error) {
	r, err := os.OpenRoot(root)
	if err != nil {
		return nil, err
	}
	defer r.Close()
	return spec.ReadTree(r.FS(), dir)
}

// Write puts a tree's files in a folder, which it makes.
func Write(dir string, files spec.Tree) error {
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	return Rewrite(dir, ".", nil, files)
}

// ErrEdited says that a folder holds something that is in neither of two revisions.
var ErrEdited = errors.New("it holds edits that are not installed")

// Rewrite turns the folder dir below root from one tree into another. Each file is
// replaced in one step, so a call that was cut short can be repeated. If the folder
// holds anything else, it is left alone.
func Rewrite(root, dir string, before, after spec.Tree) error {
	r, err := os.OpenRoot(root)
	if err != nil {
		return err
	}
	defer r.Close()
	now, err := spec.ReadTree(r.FS(), dir)
	if err != nil {
		return fmt.Errorf("%w: %w", ErrEdited, err)
	}
	pending := Changed(now, after)
	if slices.ContainsFunc(pending, func(name string) bool { return !same(now, before, name) }) {
		return ErrEdited
	}
	for _, name := range pending { // A file may give way to a folder of its name, so these go first.
		if _, stays := after[name]; !stays {
			err = errors.Join(err, remove(r, dir, name))
		}
	}
	for _, name := range pending {
		if file, stays := after[name]; stays && err == nil {
			err = replace(r, path.Join(dir, name), file)
		}
	}
	return err
}

// remove deletes a file, and the folders within dir that this leaves empty.
func remove(r *os.Root, dir, name string) error {
	err := r.Remove(path.Join(dir, name))
	for parent := path.Dir(name); parent != "." && r.Remove(path.Join(dir, parent)) == nil; {
		parent = path.Dir(parent)
	}
	return err
}

func replace(r *os.Root, name string, file spec.File) error {
	mode := fs.FileMode(0o666)
	if file.Executable {
		mode = 0o777
	}
	if err := r.MkdirAll(path.Dir(name), 0o777); err != nil {
		return err
	}
	draft := name + ".corpus~" // Litter, so no part of the squad if it is left behind.
	_ = r.Remove(draft)        // There is usually none.
	f, err := r.OpenFile(draft, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return err
	}
	_, err = f.Write(file.Data)
	if err := errors.Join(err, f.Close()); err != nil {
		return err
	}
	return r.Rename(draft, name)
}
