package state

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/fsnotify/fsnotify"
	"github.com/gofrs/flock"
	"github.com/pressly/goose/v3"
	driver "modernc.org/sqlite"
	codes "modernc.org/sqlite/lib"
)

// File is the name of the database within the store's folder.
const File = "state.db"

// Open opens the SQLite store in dir, making or migrating it if need be.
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
	s := newStore(db, sqlite{db, dir})
	if err := s.migrate(ctx); err != nil {
		_ = db.Close()
		return nil, fmt.Errorf("open the store %s: %w", path, err)
	}
	return s, nil
}

// sqlite is the store of one machine: a file, and a bell for each topic beside it.
type sqlite struct {
	db  *sql.DB
	dir string
}

func (d sqlite) begin(ctx context.Context, write bool) (*sql.Tx, error) {
	return d.db.BeginTx(ctx, &sql.TxOptions{ReadOnly: !write})
}

func (d sqlite) commit(tx *Tx) error {
	if err := tx.tx.Commit(); err != nil {
		return err
	}
	for _, topic := range tx.changed.names() {
		_ = ring(d.bell(topic), []byte{'\n'}) // The change is made; listeners also look now and then.
	}
	return nil
}

// statement keeps each, since an apply or a sweep repeats a few of them thousands of times.
func (sqlite) statement(tx *Tx, query string) (statement, error) {
	if tx.prepared[query] == nil {
		statement, err := tx.tx.PrepareContext(tx.ctx, query) //nolint:sqlclosecheck // The transaction closes it.
		if err != nil {
			return nil, err
		}
		if tx.prepared == nil {
			tx.prepared = map[string]*sql.Stmt{}
		}
		tx.prepared[query] = statement
	}
	return tx.prepared[query], nil
}

func (sqlite) bind(args []any) []any { return args }

func (sqlite) explain(err error) error {
	const primary = 0xff
	if cause, ok := errors.AsType[*driver.Error](err); ok && slices.Contains([]int{codes.SQLITE_CORRUPT, codes.SQLITE_NOTADB}, cause.Code()&primary) {
		return Damaged(err.Error())
	}
	return err
}

// bell returns the file that is written after a change to a topic.
func (d sqlite) bell(topic string) string { return filepath.Join(d.dir, topic+".bell") }

func ring(bell string, with []byte) error {
	file, err := os.OpenFile(bell, os.O_WRONLY|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	defer file.Close()
	_, err = file.Write(with)
	return err
}

func (d sqlite) listen(ctx context.Context, topics Topic, hint func()) error {
	watcher, err := fsnotify.NewWatcher()
	if err != nil {
		return err
	}
	for _, topic := range topics.names() {
		bell := d.bell(topic)
		if err = watcher.Add(bell); err != nil && ring(bell, nil) == nil {
			err = watcher.Add(bell)
		}
		if err != nil {
			_ = watcher.Close()
			return err
		}
	}
	go func() {
		defer func() { _ = watcher.Close() }()
		for {
			select {
			case <-ctx.Done():
				return
			case <-watcher.Events:
			case <-watcher.Errors: //nolint:errcheck // Events were lost, which is as good a reason to look.
			}
			hint()
		}
	}()
	return nil
}

func (d sqlite) prepare(ctx context.Context) (io.Closer, error) {
	lock := flock.New(filepath.Join(d.dir, "migrate.lock"))
	if err := lock.Lock(); err != nil {
		return nil, err
	}
	if _, err := d.db.ExecContext(ctx, `PRAGMA journal_mode = WAL`); err != nil {
		_ = lock.Close()
		return nil, err
	}
	return lock, nil
}

func (sqlite) schema(script string) string { return strings.ReplaceAll(script, "-- sqlite: ", "") }

func (sqlite) goose() goose.Dialect { return goose.DialectSQLite3 }

func (sqlite) tables(tx *Tx) []string {
	return all(tx, column[string], `SELECT name FROM sqlite_schema
		WHERE type = 'table' AND name NOT GLOB 'sqlite_*' AND name NOT GLOB 'document_words_*' ORDER BY rowid`)
}

func (sqlite) renumber(*Tx) {}

func (sqlite) damage(tx *Tx) string {
	if verdict, _ := first(tx, column[string], `PRAGMA quick_check(1)`); verdict != "ok" {
		return verdict
	}
	return ""
}

func (sqlite) search(tx *Tx, phrases []string, kind DocKind, limit int) []Document {
	var terms []string
	for _, phrase := range phrases {
		terms = append(terms, "text: "+quoted(phrase))
	}
	if kind != "" {
		terms = append(terms, "kind: "+quoted(string(kind)))
	}
	query := strings.Join(terms, " AND ")
	oldest, _ := first(tx, column[int64], `SELECT rowid FROM document_words WHERE document_words MATCH $1 ORDER BY rowid DESC LIMIT 1 OFFSET $2`, query, max(ranked, limit))
	return all(tx, excerptColumns, `SELECT kind, (SELECT ref FROM documents WHERE id = w.rowid), snippet(document_words, 1, '', '', '…', 24)
		FROM document_words AS w WHERE document_words MATCH $1 AND rowid > $2 ORDER BY rank LIMIT $3`, query, oldest, limit)
}

func quoted(phrase string) string {
	term := `"` + strings.NewReplacer(`"`, " ", "\x00", " ").Replace(phrase) + `"`
	if strings.HasSuffix(phrase, "*") {
		term += "*"
	}
	return term
}
