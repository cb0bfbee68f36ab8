package state

import (
	"context"
	"database/sql"
	"encoding/json"
	"fmt"
	"time"
)

// Tx is one transaction. Like a [bufio.Scanner] it keeps its first error: after
// one, its methods do nothing and return zero values, and [Store.View] or
// [Store.Update] returns that error. So act on what a Tx says only inside the store,
// or after the transaction has returned nil.
type Tx struct {
	ctx      context.Context //nolint:containedctx // A transaction lives within one call.
	tx       *sql.Tx
	store    *Store
	err      error
	watchdog *time.Timer
	prepared map[string]*sql.Stmt

	topic, changed Topic // What writes are about now, and what they have been about.
	reconfirmed    bool
}

func (tx *Tx) fail(err error) {
	if tx.err == nil && err != nil {
		tx.err = fmt.Errorf("store: %w", tx.store.dialect.explain(err))
	}
}

// statement returns a statement that is ready to run, or nil if the transaction has failed.
func (tx *Tx) statement(query string) statement {
	if tx.err != nil {
		return nil
	}
	ready, err := tx.store.dialect.statement(tx, query)
	tx.fail(err)
	return ready
}

// exec runs a statement and reports whether it changed a row.
func (tx *Tx) exec(query string, args ...any) bool {
	statement := tx.statement(query)
	if statement == nil {
		return false
	}
	result, err := statement.ExecContext(tx.ctx, tx.store.dialect.bind(args)...)
	if tx.fail(err); err != nil {
		return false
	}
	n, err := result.RowsAffected()
	if tx.fail(err); n > 0 {
		tx.changed |= tx.topic
	}
	return n > 0
}

// insert runs a statement that returns an id. It returns 0 if no row was added.
func (tx *Tx) insert(query string, args ...any) int64 {
	id, added := first(tx, column[int64], query, args...)
	if added {
		tx.changed |= tx.topic
	}
	return id
}

// all returns a query's rows. The function says where each column goes.
func all[T any](tx *Tx, columns func(*T) []any, query string, args ...any) (found []T) {
	statement := tx.statement(query)
	if statement == nil {
		return nil
	}
	rows, err := statement.QueryContext(tx.ctx, tx.store.dialect.bind(args)...)
	if tx.fail(err); err != nil {
		return nil
	}
	defer rows.Close()
	for tx.err == nil && rows.Next() {
		found = append(found, *new(T))
		tx.fail(rows.Scan(columns(&found[len(found)-1])...))
	}
	if tx.fail(rows.Err()); tx.err != nil {
		return nil
	}
	return found
}

// first returns a query's first row, if it has one.
func first[T any](tx *Tx, columns func(*T) []any, query string, args ...any) (T, bool) {
	return only(all(tx, columns, query, args...))
}

// column scans a row of one column.
func column[T any](to *T) []any { return []any{to} }

// byName indexes rows.
func byName[T any](rows []T, name func(T) string) map[string]T {
	index := make(map[string]T, len(rows))
	for _, row := range rows {
		index[name(row)] = row
	}
	return index
}

// encode returns a value as stored JSON.
func encode[T any](tx *Tx, value T) string {
	text, err := json.Marshal(value)
	tx.fail(err)
	return string(text)
}

// decoded scans stored JSON.
type decoded[T any] struct{ to *T }

func (d decoded[T]) Scan(value any) error {
	text, ok := value.(string)
	if !ok {
		return fmt.Errorf("JSON is stored as %T", value)
	}
	return json.Unmarshal([]byte(text), d.to)
}

// jsonColumn scans a row of one JSON column.
func jsonColumn[T any](to *T) []any { return []any{decoded[T]{to}} }

func only[T any](rows []T) (row T, ok bool) {
	if len(rows) > 0 {
		return rows[0], true
	}
	return row, false
}

func timeColumn(at *time.Time) []any { return []any{instant{at}} }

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
