package project

import (
	"io/fs"
	"os"
)

// RemoveAll is [os.RemoveAll] for a folder that a run has written, and in which it
// may have left read-only folders, as Go's module cache does.
func RemoveAll(dir string) error {
	if os.RemoveAll(dir) == nil {
		return nil
	}
	if root, err := os.OpenRoot(dir); err == nil {
		defer root.Close()
		_ = fs.WalkDir(root.FS(), ".", func(name string, entry fs.DirEntry, err error) error {
			if err == nil && entry.IsDir() {
				_ = root.Chmod(name, 0o700) // The second attempt reports what remains.
			}
			return nil
		})
	}
	return os.RemoveAll(dir)
}
