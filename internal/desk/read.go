package desk

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"syscall"
)

// unblocking reads a folder that a seat controls. Unlike [os.Root.FS], it does not
// wait for ever where the seat has put a pipe in place of a file or a folder.
type unblocking struct{ root *os.Root }

// Open implements [fs.FS].
func (u unblocking) Open(name string) (fs.File, error) {
	file, err := u.root.OpenFile(name, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, err
	}
	return file, nil
}

// readHead reads the start of a file, provided that it is an ordinary one.
func readHead(fsys fs.FS, name string, limit int64) ([]byte, error) {
	file, err := fsys.Open(name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	if info, err := file.Stat(); err != nil || !info.Mode().IsRegular() {
		return nil, errors.Join(err, fmt.Errorf("%s is not a regular file", name))
	}
	return io.ReadAll(io.LimitReader(file, limit))
}
