package state

import (
	"context"
	"database/sql"
	"io"

	"github.com/pressly/goose/v3"
)

// dialect is all that differs between the databases. The statements of a [Tx] do not.
type dialect interface {
	// begin starts a transaction. One that writes has waited for every other that does.
	begin(ctx context.Context, write bool) (*sql.Tx, error)
	// commit ends a transaction, and tells the listeners what it changed.
	commit(tx *Tx) error
	// statement returns a statement of a transaction, ready to run.
	statement(tx *Tx, query string) (statement, error)
	// bind returns a statement's arguments as the database can keep them.
	bind(args []any) []any
	// explain returns one of the driver's errors as anyone may see it.
	explain(err error) error
	// listen calls hint after each change to the topics, until ctx ends.
	listen(ctx context.Context, topics Topic, hint func()) error

	// prepare keeps every other process from migrating until its result is closed.
	prepare(ctx context.Context) (io.Closer, error)
	// schema returns a migration in the database's own words.
	schema(script string) string
	goose() goose.Dialect
	// tables returns the names of the tables, each after those that it refers to.
	tables(tx *Tx) []string
	// renumber makes the ids that the database assigns follow those that were copied in.
	renumber(tx *Tx)
	// damage says what is wrong with the database's own structure, if anything is.
	damage(tx *Tx) string

	// search returns the documents that have every phrase, best first.
	search(tx *Tx, phrases []string, kind DocKind, limit int) []Document
}

// statement is the part of a [sql.Stmt] that a [Tx] uses.
type statement interface {
	ExecContext(ctx context.Context, args ...any) (sql.Result, error)
	QueryContext(ctx context.Context, args ...any) (*sql.Rows, error)
}
