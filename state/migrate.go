package state

import (
	"context"
	"crypto/rand"
	"database/sql"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"time"

	"github.com/pressly/goose/v3"

	"corpus/internal/proc"
)

// Migrations are written once, with SQLite's names for types. A line that begins with
// "-- sqlite: " or "-- postgres: " is for that database alone.
//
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
		if slices.Contains(s.dialect.tables(tx), goose.DefaultTablename) {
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
	lock, err := s.dialect.prepare(ctx)
	if err != nil {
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
	provider, err := goose.NewProvider(s.dialect.goose(), s.db, nil,
		goose.WithGoMigrations(s.scripts()...), goose.WithDisableGlobalRegistry(true))
	if err != nil {
		return err
	}
	if _, err := provider.Up(ctx); err != nil {
		return fmt.Errorf("migrate: %w", err)
	}
	return s.transact(ctx, true, func(tx *Tx) error { // A store that was left is migrated too, to be filled again.
		if Identity.Get(tx).ID == "" {
			Identity.Set(tx, Organisation{ID: rand.Text(), Epoch: rand.Text()})
		}
		return nil
	})
}

func (s *Store) scripts() (scripts []*goose.Migration) {
	names, _ := fs.Glob(migrations, "migrations/*.sql") // The pattern is valid.
	for _, name := range names {
		version, _ := goose.NumericComponent(name)
		scripts = append(scripts, goose.NewGoMigration(version, &goose.GoFunc{RunTx: func(ctx context.Context, tx *sql.Tx) error {
			script, err := migrations.ReadFile(name)
			if err == nil {
				_, err = tx.ExecContext(ctx, s.dialect.schema(string(script)))
			}
			return err
		}}, nil))
	}
	return scripts
}

// awaitOlder waits until no supervisor or loop of an older version is alive. It
// reads only columns that every format has.
func (s *Store) awaitOlder(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, migrationPatience)
	defer cancel()
	if s.Shared() { // Its processes are on machines that cannot be looked at from here.
		return s.View(ctx, func(tx *Tx) error {
			if _, used := first(tx, column[int], `SELECT 1 FROM runs WHERE ended = 0 UNION ALL SELECT 1 `+attendance, attendanceLocks); used {
				return errors.New("it needs a migration, and an older corpus still uses it: run the older `corpus down` on each machine")
			}
			return nil
		})
	}
	older, err := Read(ctx, s, func(tx *Tx) []proc.ID {
		return append(all(tx, processColumns, `SELECT pid, pid_start FROM runs WHERE ended = 0`), Loop(Machines.Get(tx).Or("")).Get(tx))
	})
	for _, process := range older {
		if process.Presence() == proc.Present && process.Wait(ctx) != nil {
			return fmt.Errorf("it needs a migration, and process %d of an older corpus still uses it: run the older `corpus down`, or `kill %[1]d`", process.PID)
		}
	}
	return err
}
