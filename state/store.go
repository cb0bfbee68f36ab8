// Package state is the store: all that corpus remembers. It is the only package that
// speaks SQL.
package state

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"sync/atomic"
	"time"

	_ "modernc.org/sqlite" // The driver.
)

// File is the name of the database within the store's folder.
const File = "state.db"

// Store is an organisation's database. It is safe for concurrent use, also by
// several processes.
type Store struct {
	db        *sql.DB
	dir       string
	confirmed atomic.Pointer[Confirmed]
}

// Open opens the store in dir, making or migrating it if need be.
func Open(ctx context.Context, dir string) (*Store, error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, fmt.Errorf("open the store: %w", err)
	}
	path := filepath.Join(dir, File)
	settings := url.Values{"_txlock": {"immediate"}, "_pragma": {"busy_timeout(30000)", "synchronous(FULL)", "foreign_keys(ON)"}}
	db, err := sql.Open("sqlite", (&url.URL{Scheme: "file", Path: path, RawQuery: settings.Encode()}).String())
	if err != nil {
		return nil, fmt.Errorf("open the store %s: %w", path, err)
	}
	s := &Store{db: db, dir: dir}
	if err := s.migrate(ctx); err != nil {
		return nil, errors.Join(fmt.Errorf("open the store %s: %w", path, err), db.Close())
	}
	return s, nil
}

// Close releases the store.
func (s *Store) Close() error { return s.db.Close() }

// Gone reports whether the store has been removed, or moved, since it was opened.
func (s *Store) Gone() bool {
	_, err := os.Stat(filepath.Join(s.dir, File))
	return errors.Is(err, os.ErrNotExist)
}

// Rest gives up the store's connections and caches until it is next used.
func (s *Store) Rest() {
	const usual = 2
	s.db.SetMaxIdleConns(0)
	s.db.SetMaxIdleConns(usual)
	s.confirmed.Store(nil)
}

// View runs f on one consistent reading of the store.
func (s *Store) View(ctx context.Context, f func(*Tx) error) error {
	return s.transact(ctx, &sql.TxOptions{ReadOnly: true}, f)
}

// Update runs f as one durable change, or as none if f or a statement fails.
// Updates run one at a time. One that changes nothing writes nothing.
func (s *Store) Update(ctx context.Context, f func(*Tx) error) error { return s.transact(ctx, nil, f) }

// Read returns what one query of a [Tx] returns.
func Read[T any](ctx context.Context, s *Store, query func(*Tx) T) (result T, err error) {
	err = s.View(ctx, func(tx *Tx) error {
		result = query(tx)
		return nil
	})
	return result, err
}

// Write is [Store.Update] for a change that only the store can fail.
func (s *Store) Write(ctx context.Context, change func(*Tx)) error {
	return s.Update(ctx, func(tx *Tx) error {
		change(tx)
		return nil
	})
}

func (s *Store) transact(ctx context.Context, options *sql.TxOptions, f func(*Tx) error) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	// Transactions are short, and one that is cut off leaves its outcome unknown.
	ctx = context.WithoutCancel(ctx)
	inner, err := s.db.BeginTx(ctx, options)
	if err != nil {
		return fmt.Errorf("store: %w", err)
	}
	defer func() { _ = inner.Rollback() }() // It does nothing after a commit.
	tx := &Tx{ctx: ctx, tx: inner, store: s, topic: Work}
	if err := f(tx); err != nil || tx.err != nil {
		return cmp.Or(tx.err, err)
	}
	if err := inner.Commit(); err != nil {
		return fmt.Errorf("store: %w", err)
	}
	s.announce(tx.changed)
	return nil
}

// millis is how times are stored.
func millis(t time.Time) int64 {
	if t.IsZero() {
		return 0
	}
	return t.UnixMilli()
}

// instant scans a stored time.
type instant struct{ to *time.Time }

func (i instant) Scan(value any) error {
	ms, ok := value.(int64)
	if !ok {
		return fmt.Errorf("a time is stored as %T", value)
	}
	if *i.to = (time.Time{}); ms != 0 {
		*i.to = time.UnixMilli(ms)
	}
	return nil
}
