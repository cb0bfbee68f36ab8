// Package state is the store: all that corpus remembers. It is the only package that
// speaks SQL.
package state

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync/atomic"
	"time"
)

// Store is an organisation's database, in SQLite or in PostgreSQL. It is safe for
// concurrent use, also by several processes.
type Store struct {
	db      *sql.DB
	dialect dialect
	// patience is how long a database that cannot be reached is waited for.
	patience  time.Duration
	voucher   Voucher
	confirmed atomic.Pointer[Confirmed]
	// attached ends when sever is called.
	attached context.Context //nolint:containedctx // It is the store's own life, not a call's.
	sever    context.CancelFunc
}

func newStore(db *sql.DB, d dialect) *Store {
	s := &Store{db: db, dialect: d}
	s.attached, s.sever = context.WithCancel(context.Background())
	return s
}

// Sever gives up the database for good. Nothing waits for it any more, and a transaction
// that is under way is cut off.
func (s *Store) Sever() { s.sever() }

// Severed reports whether it has been given up.
func (s *Store) Severed() bool { return s.attached.Err() != nil }

// Close releases the store.
func (s *Store) Close() error { return s.db.Close() }

// Gone reports whether the store has been removed, or moved, since it was opened.
func (s *Store) Gone() bool {
	d, local := s.dialect.(sqlite)
	if !local {
		return false
	}
	_, err := os.Stat(filepath.Join(d.dir, File))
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
	return s.transact(ctx, false, f)
}

// Update runs f as one durable change, or as none if f or a statement fails.
// Updates run one at a time. One that changes nothing writes nothing.
// It fails with [ErrMoved] once the organisation has left the store.
func (s *Store) Update(ctx context.Context, f func(*Tx) error) error {
	return s.transact(ctx, true, func(tx *Tx) error {
		if Moved.Get(tx) {
			return ErrMoved
		}
		return f(tx)
	})
}

// Read returns what one query of a [Tx] returns. The query is made again if the
// connection to the database breaks under it.
func Read[T any](ctx context.Context, s *Store, query func(*Tx) T) (result T, err error) {
	err = s.persist(ctx, func() error {
		_, err := s.attempt(ctx, false, func(tx *Tx) error {
			result = query(tx)
			return nil
		})
		return err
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

// transact waits for the database if it must, but calls f only once.
func (s *Store) transact(ctx context.Context, write bool, f func(*Tx) error) (outcome error) {
	_ = s.persist(ctx, func() error { // Its error is the outcome.
		var begun bool
		if begun, outcome = s.attempt(ctx, write, f); begun {
			return nil
		}
		return outcome
	})
	return outcome
}

// persist calls try until it has reached the database, or the store's patience is over.
func (s *Store) persist(ctx context.Context, try func() error) error {
	for deadline := time.Now().Add(s.patience); ; {
		if err := try(); !errors.Is(err, ErrUnreachable) || s.Severed() || time.Now().After(deadline) || pause(ctx, redial) != nil {
			return err
		}
	}
}

func pause(ctx context.Context, d time.Duration) error {
	select {
	case <-ctx.Done():
	case <-time.After(d):
	}
	return ctx.Err()
}

func (s *Store) attempt(ctx context.Context, write bool, f func(*Tx) error) (begun bool, err error) {
	if err := ctx.Err(); err != nil {
		return false, err
	}
	if s.Severed() {
		return false, ErrUnreachable
	}
	// Transactions are short, and one that is cut off leaves its outcome unknown.
	ctx = context.WithoutCancel(ctx)
	var watchdog *time.Timer
	if s.Shared() { // A network can fail without a word.
		limited, cancel := context.WithCancel(ctx)
		defer cancel()
		ctx, watchdog = limited, time.AfterFunc(longestTransaction, cancel)
		defer watchdog.Stop()
		defer context.AfterFunc(s.attached, cancel)()
	}
	inner, err := s.dialect.begin(ctx, write)
	if err != nil {
		return false, fmt.Errorf("store: %w", s.dialect.explain(err))
	}
	defer func() { _ = inner.Rollback() }() // It does nothing after a commit.
	tx := &Tx{ctx: ctx, tx: inner, store: s, topic: Work, watchdog: watchdog}
	if err := f(tx); err != nil || tx.err != nil {
		return true, cmp.Or(tx.err, err)
	}
	if err := s.dialect.commit(tx); err != nil {
		return true, fmt.Errorf("store: %w", err)
	}
	return true, nil
}
