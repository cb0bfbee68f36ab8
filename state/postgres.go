package state

import (
	"cmp"
	"context"
	"crypto/rand"
	"database/sql"
	"database/sql/driver"
	"errors"
	"fmt"
	"io"
	"net"
	"reflect"
	"slices"
	"strings"
	"syscall"
	"time"

	"corpus/internal/plain"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/stdlib"
	"github.com/pressly/goose/v3"
)

// ErrUnreachable is wrapped by the error of a transaction that lost its database, or never found it.
var ErrUnreachable = errors.New("the database cannot be reached")

const (
	// outagePatience is how long a store that is open waits for its database to come back.
	outagePatience = time.Minute
	// longestTransaction is when one is taken to have lost its database.
	longestTransaction = 45 * time.Second
	// redial is the wait between two tries to reach it.
	redial = 100 * time.Millisecond
	// The keys of the advisory locks that order updates and migrations.
	updateLock, migrationLock = 0x636f7270757301, 0x636f7270757302
)

// Connect opens the store in the PostgreSQL database that a URL names, making or
// migrating it if need be. No error of the store's ever repeats a part of the URL.
func Connect(ctx context.Context, url string) (*Store, error) {
	config, err := pgx.ParseConfig(url)
	if err != nil || !strings.HasPrefix(url, "postgres://") && !strings.HasPrefix(url, "postgresql://") {
		return nil, errors.New("the database's URL is not valid: want postgres://USER:PASSWORD@HOST/DATABASE, with any special character percent-encoded")
	}
	config.ConnectTimeout = cmp.Or(config.ConnectTimeout, 5*time.Second)
	// A machine that falls silent within an update must not keep the others' turn from them.
	config.RuntimeParams["idle_in_transaction_session_timeout"] = "30s"
	config.RuntimeParams["client_encoding"] = "UTF8"
	db := stdlib.OpenDB(*config)
	s := newStore(db, postgres{db, config})
	if err := s.migrate(ctx); err != nil {
		_ = db.Close()
		return nil, fmt.Errorf("open the store in PostgreSQL: %w", s.dialect.explain(err))
	}
	s.patience = outagePatience
	return s, nil
}

// Shared reports whether other machines can use the store.
func (s *Store) Shared() bool {
	_, shared := s.dialect.(postgres)
	return shared
}

// postgres is the store that several machines share.
type postgres struct {
	db     *sql.DB
	config *pgx.ConnConfig
}

// begin takes one lock for every update. So an update reads all that came before it,
// and the ids that it is given become visible in their order.
func (d postgres) begin(ctx context.Context, write bool) (*sql.Tx, error) {
	if !write {
		return d.db.BeginTx(ctx, &sql.TxOptions{Isolation: sql.LevelRepeatableRead, ReadOnly: true})
	}
	tx, err := d.db.BeginTx(ctx, &sql.TxOptions{Isolation: sql.LevelReadCommitted})
	if err != nil {
		return nil, err
	}
	if _, err := tx.ExecContext(ctx, fmt.Sprintf(`SELECT pg_advisory_xact_lock(%d)`, updateLock)); err != nil {
		_ = tx.Rollback()
		return nil, err
	}
	return tx, nil
}

// commit leaves a token with each change. If the answer to the commit is lost, the
// token tells whether the change was made.
func (d postgres) commit(tx *Tx) error {
	if tx.changed == 0 {
		_ = tx.tx.Commit() // All has been read, and there is nothing to lose.
		return nil
	}
	token := rand.Text()
	slot, _ := first(tx, column[int64], `INSERT INTO commits (slot, token)
		SELECT nextval('commit_slots'), $1 FROM (SELECT COUNT(pg_notify('corpus_' || topic, '')) FROM unnest(CAST($2 AS TEXT[])) AS topic) AS notified
		ON CONFLICT (slot) DO UPDATE SET token = $1 RETURNING slot`, token, tx.changed.names())
	if tx.err != nil {
		return errors.Unwrap(tx.err)
	}
	lost := d.explain(tx.tx.Commit())
	if !errors.Is(lost, ErrUnreachable) {
		return lost
	}
	made := false
	ctx := context.WithoutCancel(tx.ctx)
	err := tx.store.persist(ctx, func() error {
		_, err := tx.store.attempt(ctx, true, func(tx *Tx) error { // As an update, it waits until the other is over.
			_, made = first(tx, column[int64], `SELECT slot FROM commits WHERE slot = $1 AND token = $2`, slot, token)
			return nil
		})
		return err
	})
	switch {
	case err != nil:
		return fmt.Errorf("%w; the last change may or may not have been made", lost)
	case !made:
		return lost
	}
	return nil
}

// statement leaves preparing to the driver, which keeps statements for as long as its connection.
func (postgres) statement(tx *Tx, query string) (statement, error) {
	return unprepared{tx.tx, query}, nil
}

type unprepared struct {
	tx    *sql.Tx
	query string
}

func (u unprepared) ExecContext(ctx context.Context, args ...any) (sql.Result, error) {
	return u.tx.ExecContext(ctx, u.query, args...)
}

func (u unprepared) QueryContext(ctx context.Context, args ...any) (*sql.Rows, error) {
	return u.tx.QueryContext(ctx, u.query, args...)
}

// bind replaces what PostgreSQL cannot keep in text.
func (postgres) bind(args []any) []any {
	args = slices.Clone(args)
	for i, arg := range args {
		if value := reflect.ValueOf(arg); value.Kind() == reflect.String {
			args[i] = plain.Text(value.String())
		}
	}
	return args
}

// explain drops the driver's account of a connection, which names the user and the address.
func (postgres) explain(err error) error {
	server, answered := errors.AsType[*pgconn.PgError](err)
	_, connecting := errors.AsType[*pgconn.ConnectError](err)
	_, network := errors.AsType[net.Error](err)
	errno, system := errors.AsType[syscall.Errno](err)
	switch {
	case err == nil || errors.Is(err, ErrUnreachable):
		return err
	case answered && strings.HasPrefix(server.Code, "28"):
		return errors.New("the database refuses the URL's user or password")
	case answered && server.Code == "3D000":
		return errors.New("the server has no database of the name in the URL: make it with `createdb`")
	case answered && server.Code == "53300":
		return fmt.Errorf("%w: it has too many connections; raise its max_connections", ErrUnreachable)
	case answered && (connecting || strings.HasPrefix(server.Code, "57P") || strings.HasPrefix(server.Code, "08") || server.Code == "25P03"):
		return fmt.Errorf("%w: it ended the connection with SQLSTATE %s", ErrUnreachable, server.Code)
	case answered:
		return server
	case system:
		return fmt.Errorf("%w: %w", ErrUnreachable, errno)
	case connecting, network, errors.Is(err, io.ErrUnexpectedEOF), errors.Is(err, io.EOF), errors.Is(err, driver.ErrBadConn),
		errors.Is(err, pgconn.ErrConnClosed), errors.Is(err, sql.ErrTxDone), errors.Is(err, context.Canceled):
		return ErrUnreachable
	}
	return err
}

func sqlState(err error) string {
	if server, answered := errors.AsType[*pgconn.PgError](err); answered {
		return server.Code
	}
	return ""
}

func (d postgres) listen(ctx context.Context, topics Topic, hint func()) error {
	subscribe := func() (*pgx.Conn, error) {
		conn, err := pgx.ConnectConfig(ctx, d.config)
		if err != nil {
			return nil, err
		}
		if _, err := conn.Exec(ctx, "LISTEN corpus_"+strings.Join(topics.names(), "; LISTEN corpus_")); err != nil {
			_ = conn.Close(ctx)
			return nil, err
		}
		return conn, nil
	}
	conn, err := subscribe()
	if err := d.explain(err); err != nil && !errors.Is(err, ErrUnreachable) {
		return err
	}
	go func() {
		for {
			for conn != nil {
				if _, err := conn.WaitForNotification(ctx); err != nil {
					_ = conn.Close(context.WithoutCancel(ctx))
					break
				}
				hint()
			}
			if pause(ctx, redial) != nil {
				return
			}
			if conn, _ = subscribe(); conn != nil { // The next round tries again.
				hint() // Changes may have been missed.
			}
		}
	}()
	return nil
}

// prepare holds its lock in a session of its own, which ends with the process.
func (d postgres) prepare(ctx context.Context) (io.Closer, error) {
	session := stdlib.OpenDB(*d.config)
	if _, err := session.ExecContext(ctx, fmt.Sprintf(`SELECT pg_advisory_lock(%d)`, migrationLock)); err != nil {
		_ = session.Close()
		return nil, err
	}
	return session, nil
}

// schema also has text compared by its bytes, as SQLite does and ranges of ids need.
func (postgres) schema(script string) string {
	const serial = "BIGINT GENERATED BY DEFAULT AS IDENTITY PRIMARY KEY"
	return strings.NewReplacer("-- postgres: ", "", "INTEGER PRIMARY KEY AUTOINCREMENT", serial, "INTEGER PRIMARY KEY", serial,
		" BLOB", " BYTEA", " TEXT", ` TEXT COLLATE "C"`).Replace(script)
}

func (postgres) goose() goose.Dialect { return goose.DialectPostgres }

func (postgres) tables(tx *Tx) []string {
	return all(tx, column[string], `SELECT relname FROM pg_class WHERE relkind = 'r' AND relname <> 'commits'
		AND relnamespace = (SELECT oid FROM pg_namespace WHERE nspname = current_schema()) ORDER BY oid`)
}

func (postgres) renumber(tx *Tx) {
	type serial struct{ table, column string }
	for _, s := range all(tx, func(s *serial) []any { return []any{&s.table, &s.column} },
		`SELECT table_name, column_name FROM information_schema.columns WHERE table_schema = current_schema() AND is_identity = 'YES'`) {
		tx.exec(`SELECT setval(s, GREATEST(nextval(s), (SELECT MAX(`+pgx.Identifier{s.column}.Sanitize()+`) + 1 FROM `+pgx.Identifier{s.table}.Sanitize()+`)), FALSE)
			FROM pg_get_serial_sequence($1, $2) AS s`, s.table, s.column)
	}
}

func (postgres) damage(*Tx) string { return "" }

func (postgres) search(tx *Tx, phrases []string, kind DocKind, limit int) []Document {
	var terms []string
	for _, phrase := range phrases {
		term := "'" + strings.Join(strings.FieldsFunc(phrase, notWord), "' <-> '") + "'"
		if strings.HasSuffix(phrase, "*") {
			term += ":*"
		}
		terms = append(terms, term)
	}
	return all(tx, excerptColumns, `SELECT kind, (SELECT ref FROM documents WHERE id = best.rowid),
			ts_headline('stems', text, to_tsquery('stems', $1), 'StartSel="", StopSel="", MinWords=23, MaxWords=24, ShortWord=0')
		FROM (SELECT rowid, kind, text, ts_rank(words, to_tsquery('stems', plain($1)), 1) AS rank FROM (
			SELECT * FROM document_words WHERE words @@ to_tsquery('stems', plain($1)) AND $2 IN ('', kind) ORDER BY rowid DESC LIMIT $3
		) AS newest ORDER BY rank DESC, rowid LIMIT $4) AS best ORDER BY rank DESC, rowid`, strings.Join(terms, " & "), kind, max(ranked, limit), limit)
}
