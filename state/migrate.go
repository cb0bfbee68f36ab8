package state

import (
	"context"
	"crypto/rand"
	"embed"
	"fmt"
	"io/fs"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
	"github.com/pressly/goose/v3"

	"corpus/internal/proc"
)

//go:embed migrations/*.sql
var migrations embed.FS

// migrationPatience is how long a migration waits for an older version's processes.
const migrationPatience = 10 * time.Second

// latestFormat is the number of the last migration.
func latestFormat() int64 {
	names, _ := fs.Glob(migrations, "migrations/*.sql") // The pattern is valid.
	latest, _ := goose.NumericComponent(names[len(names)-1])
	return latest
}

// format returns the number of the store's last migration, and whether it is ready for use.
func (s *Store) format(ctx context.Context) (format int64, ready bool, err error) {
	err = s.View(ctx, func(tx *Tx) error {
		if _, ok := first(tx, column[string], `SELECT name FROM sqlite_schema WHERE name = 'goose_db_version'`); ok {
			format, _ = first(tx, column[int64], `SELECT COALESCE(MAX(version_id), 0) FROM goose_db_version`)
		}
		if format > latestFormat() {
			return fmt.Errorf("its format is %d and this corpus knows only up to %d: upgrade corpus", format, latestFormat())
		}
		ready = format == latestFormat() && Identity.Get(tx).ID != ""
		return nil
	})
	return format, ready, err
}

func (s *Store) migrate(ctx context.Context) error {
	if _, ready, err := s.format(ctx); ready || err != nil {
		return err
	}
	lock := flock.New(filepath.Join(s.dir, "migrate.lock"))
	if err := lock.Lock(); err != nil {
		return err
	}
	defer lock.Close()
	format, ready, err := s.format(ctx)
	if ready || err != nil {
		return err
	}
	if format > 0 {
		if err := s.awaitOlder(ctx); err != nil {
			return err
		}
	}
	if _, err := s.db.ExecContext(ctx, `PRAGMA journal_mode = WAL`); err != nil {
		return err
	}
	scripts, err := fs.Sub(migrations, "migrations")
	if err != nil {
		return err
	}
	provider, err := goose.NewProvider(goose.DialectSQLite3, s.db, scripts, goose.WithDisableGlobalRegistry(true), goose.WithAllowOutofOrder(true))
	if err != nil {
		return err
	}
	if _, err := provider.Up(ctx); err != nil {
		return fmt.Errorf("migrate: %w", err)
	}
	return s.Write(ctx, func(tx *Tx) {
		if Identity.Get(tx).ID == "" {
			Identity.Set(tx, Organisation{ID: rand.Text(), Epoch: rand.Text()})
		}
	})
}

// awaitOlder waits until no supervisor or loop of an older version is alive. It
// reads only columns that every format has.
func (s *Store) awaitOlder(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, migrationPatience)
	defer cancel()
	older, err := Read(ctx, s, func(tx *Tx) []proc.ID {
		return append(all(tx, processColumns, `SELECT pid, pid_start FROM runs WHERE ended = 0`), Loop(LocalMachine).Get(tx))
	})
	for _, process := range older {
		if process.Presence() == proc.Present && process.Wait(ctx) != nil {
			return fmt.Errorf("it needs a migration, and process %d of an older corpus still uses it: run the older `corpus down`, or `kill %[1]d`", process.PID)
		}
	}
	return err
}
