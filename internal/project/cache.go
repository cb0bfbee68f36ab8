package project

import (
	"crypto/rand"
	"os"
	"path/filepath"
)

// Cache replaces a file whose content can be worked out again. So it waits for no
// disk, and a failure is no error; but a reader never sees half of a write.
func Cache(file string, content []byte) {
	draft := file + "." + rand.Text()
	if os.MkdirAll(filepath.Dir(file), 0o700) != nil || os.WriteFile(draft, content, 0o600) != nil || os.Rename(draft, file) != nil {
		_ = os.Remove(draft)
	}
}
