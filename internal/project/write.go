package project

import (
	"crypto/rand"
	"os"
	"path/filepath"

	"github.com/google/renameio/v2"
)

// Keep replaces one of corpus's own files in one durable step. Only the user can read it.
func Keep(file string, content []byte) error {
	if err := os.MkdirAll(filepath.Dir(file), 0o700); err != nil {
		return err
	}
	return renameio.WriteFile(file, content, 0o600, renameio.WithTempDir(filepath.Dir(file)))
}

// Cache replaces a file whose content can be worked out again. So it waits for no
// disk, and a failure is no error; but a reader never sees half of a write.
func Cache(file string, content []byte) {
	draft := file + "." + rand.Text()
	if os.MkdirAll(filepath.Dir(file), 0o700) != nil || os.WriteFile(draft, content, 0o600) != nil || os.Rename(draft, file) != nil {
		_ = os.Remove(draft)
	}
}
