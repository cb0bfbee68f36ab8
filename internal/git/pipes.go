package git

import (
	"io/fs"
	"os"
	"strings"
	"syscall"
)

// removePipes frees a git that is waiting on a named pipe in place of one of its own
// files, such as .gitignore. A pipe holds nothing, so nothing is lost.
func removePipes(dir string) {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return
	}
	defer root.Close()
	_ = fs.WalkDir(root.FS(), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type() == fs.ModeNamedPipe && strings.Contains("/"+name, "/.git") {
			// A writer that comes and goes ends the wait with an empty file.
			if writer, err := root.OpenFile(name, os.O_RDWR|syscall.O_NONBLOCK, 0); err == nil {
				defer writer.Close()
			}
			_ = root.Remove(name)
		}
		return nil
	})
}
