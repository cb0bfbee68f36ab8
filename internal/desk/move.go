package desk

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"

	"corpus/internal/project"
)

// move moves a folder, if it exists. To another file system it is copied under a hidden
// name, and the original is set aside only once that copy is whole. So a move that
// is cut off at any point loses nothing, and the next one finishes it.
func move(from, to string) error {
	arriving, left := hidden(to, ".arriving-"), hidden(from, ".left-")
	if !missing(from) {
		if err := os.MkdirAll(filepath.Dir(to), 0o755); err != nil {
			return err
		}
		if err := os.Rename(from, to); !errors.Is(err, syscall.EXDEV) {
			return err
		}
		if err := errors.Join(project.RemoveAll(left), copyFolder(from, arriving)); err != nil {
			return errors.Join(err, project.RemoveAll(arriving))
		}
		if err := os.Rename(from, left); err != nil {
			return err
		}
	}
	if !missing(arriving) {
		if err := os.Rename(arriving, to); err != nil {
			return errors.Join(err, os.Rename(left, from))
		}
	}
	return project.RemoveAll(left)
}

func hidden(path, prefix string) string {
	return filepath.Join(filepath.Dir(path), prefix+filepath.Base(path))
}

func missing(path string) bool {
	_, err := os.Lstat(path)
	return errors.Is(err, fs.ErrNotExist)
}

// copyFolder makes a durable copy in place of to. cp keeps the links, pipes, modes and
// times that a seat has left, and follows none of the links.
func copyFolder(from, to string) error {
	if err := project.RemoveAll(to); err != nil {
		return err
	}
	if output, err := exec.CommandContext(context.Background(), "cp", "-RPp", from, to).CombinedOutput(); err != nil {
		return fmt.Errorf("copy %s to another file system: %w: %s", from, err, bytes.TrimSpace(output))
	}
	syscall.Sync()
	return nil
}
