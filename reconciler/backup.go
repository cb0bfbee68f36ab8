package reconciler

import (
	"context"
	"fmt"
	"os"
	"path/filepath"

	"corpus/state"
)

// Backup writes one consistent reading of the store to a new SQLite file, whatever is
// running, and returns the number of rows.
func (r *Reconciler) Backup(ctx context.Context, file string) (rows int, err error) {
	if file, err = filepath.Abs(file); err != nil {
		return 0, err
	}
	if _, err := os.Lstat(file); err == nil {
		return 0, fmt.Errorf("%s exists already: name a new file", file)
	}
	dir, err := os.MkdirTemp(filepath.Dir(file), ".corpus-backup-")
	if err != nil {
		return 0, err
	}
	defer os.RemoveAll(dir)
	if rows, err = r.Store.Backup(ctx, dir); err != nil {
		return 0, err
	}
	made := filepath.Join(dir, state.File)
	if err := os.Chmod(made, 0o600); err != nil {
		return 0, err
	}
	return rows, os.Rename(made, file)
}
