package state

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
)

// Backup writes one consistent reading of the store as a SQLite store in dir, which must
// be empty. It verifies what it has written, and returns the number of rows.
func (s *Store) Backup(ctx context.Context, dir string) (rows int, err error) {
	if s.Shared() {
		return s.backupShared(ctx, dir)
	}
	if _, err := s.db.ExecContext(ctx, `VACUUM INTO $1`, filepath.Join(dir, File)); err != nil {
		return 0, fmt.Errorf("write the backup: %w", err)
	}
	backup, err := Open(ctx, dir)
	if err != nil {
		return 0, err
	}
	err = backup.View(ctx, func(tx *Tx) error {
		for _, table := range tx.tables() {
			n, _ := first(tx, column[int], `SELECT COUNT(*) FROM `+table)
			rows += n
		}
		_, err := tx.Verify()
		return err
	})
	return rows, errors.Join(err, backup.Close())
}

// backupShared goes by way of a SQLite store that is not itself the backup: its rows
// may be left in its log, without an error, if the disk fills as it is closed.
func (s *Store) backupShared(ctx context.Context, dir string) (rows int, err error) {
	staged := filepath.Join(dir, "stage")
	defer os.RemoveAll(staged)
	stage, err := Open(ctx, staged)
	if err != nil {
		return 0, err
	}
	defer stage.Close()
	err = s.View(ctx, func(from *Tx) error {
		_, err := stage.Replace(ctx, from, func(*Tx) error { return nil }, func(*Tx) {})
		return err
	})
	if err != nil {
		return 0, err
	}
	return stage.Backup(ctx, dir)
}
