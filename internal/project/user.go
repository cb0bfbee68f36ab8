package project

import (
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"sync"
)

// ConfigDir returns the user's folder for corpus, which holds the operator's key
// and the hosts' state folders. Runs cannot read it.
func ConfigDir() (string, error) {
	dir, err := os.UserConfigDir()
	if err != nil {
		return "", fmt.Errorf("find the user's config folder: %w", err)
	}
	return filepath.Join(dir, "corpus"), nil
}

// BinDir returns the folder of the running program, where its companions are.
var BinDir = sync.OnceValues(func() (string, error) {
	self, err := os.Executable()
	if err == nil {
		self, err = filepath.EvalSymlinks(self)
	}
	if err != nil {
		return "", fmt.Errorf("find the corpus binaries: %w", err)
	}
	return filepath.Dir(self), nil
})

// Binary returns the path of one of corpus's own programs.
func Binary(name string) (string, error) {
	dir, err := BinDir()
	if err != nil {
		return "", err
	}
	path := filepath.Join(dir, name)
	if _, err := os.Stat(path); err != nil {
		return "", fmt.Errorf("%s is not installed in %s: install all of corpus's binaries together", name, dir)
	}
	return path, nil
}

// RunDir returns a path in a run's temporary folder. It is in /tmp whatever TMPDIR
// says, because a socket's whole path must fit in about 100 bytes.
func RunDir(run string, parts ...string) string {
	return filepath.Join("/tmp", "corpus-"+url.PathEscape(run), filepath.Join(parts...))
}

// StateVariable holds the URL of a shared store. No program but corpus's own may be given it.
const StateVariable = "CORPUS_STATE"
