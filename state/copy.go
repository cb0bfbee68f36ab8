package state

import (
	"context"
	"crypto/sha256"
	"database/sql"
	"encoding/binary"
	"fmt"
	"slices"
	"strings"

	"corpus/internal/plain"

	"github.com/pressly/goose/v3"
)

// One statement inserts about this many values, or bytes.
const batchValues, batchBytes = 500, 1 << 20

// Replace makes the store hold exactly what a transaction of another reads, as one
// change, and returns the number of rows. It reads each table back and compares it, and
// checks the chain of receipts. Within that change it calls guard first and amend last.
func (s *Store) Replace(ctx context.Context, from *Tx, guard func(*Tx) error, amend func(*Tx)) (rows int, err error) {
	err = s.transact(ctx, true, func(tx *Tx) error { // Unlike an update, it may fill a store that was left.
		if err := guard(tx); err != nil {
			return err
		}
		from.linger()
		tx.linger()
		tables := tx.tables()
		for _, table := range slices.Backward(tables) {
			tx.exec(`DELETE FROM ` + table)
		}
		for _, table := range tables {
			b := batch{tx: tx, table: table, statements: map[int]string{}}
			read := from.scan(table, b.add)
			b.flush()
			if written := tx.scan(table, func([]string, []any) {}); from.err != nil {
				return from.err
			} else if written != read {
				return fmt.Errorf("the copy of the table %s differs from its original, so nothing was changed", table)
			}
			rows += read.rows
		}
		tx.store.dialect.renumber(tx)
		tx.changed, tx.reconfirmed = Work|Transcripts, true
		if _, err := tx.Verify(); err != nil {
			return err
		}
		amend(tx)
		return nil
	})
	return rows, err
}

// tables returns those that hold the organisation, each after the ones that it refers to.
func (tx *Tx) tables() []string {
	return slices.DeleteFunc(tx.store.dialect.tables(tx), func(name string) bool { return name == goose.DefaultTablename })
}

// linger lets a transaction wait for as long as the other store takes.
func (tx *Tx) linger() {
	if tx.store.Shared() {
		tx.watchdog.Stop()
		first(tx, column[string], `SELECT set_config('idle_in_transaction_session_timeout', '0', TRUE)`)
	}
}

// checksum stands for a table's rows, in whatever order and whichever database.
type checksum struct {
	rows int
	sum  uint64
}

// scan gives each row of a table to visit, in values that both databases accept. The
// slice is used again for the next.
func (tx *Tx) scan(table string, visit func(columns []string, row []any)) (c checksum) {
	if tx.err != nil {
		return c
	}
	selected := "*"
	if table == "document_words" { // Each database keeps its own index of them.
		selected = "rowid, kind, text"
	}
	rows, err := tx.tx.QueryContext(tx.ctx, `SELECT `+selected+` FROM `+table)
	if tx.fail(err); err != nil {
		return c
	}
	defer rows.Close()
	columns, err := rows.Columns()
	tx.fail(err)
	types, err := rows.ColumnTypes()
	row, into := make([]any, len(types)), make([]any, len(types))
	for i := range row {
		into[i] = &row[i]
	}
	var encoded []byte
	for tx.fail(err); tx.err == nil && rows.Next(); c.rows++ {
		tx.fail(rows.Scan(into...))
		encoded = encoded[:0]
		for i := range row {
			row[i] = portable(row[i], types[i])
			encoded = appendValue(encoded, row[i])
		}
		sum := sha256.Sum256(encoded)
		c.sum += binary.BigEndian.Uint64(sum[:])
		visit(columns, row)
	}
	tx.fail(rows.Err())
	return c
}

// appendValue appends a value's type, content and end, as either database would keep it.
func appendValue(to []byte, value any) []byte {
	switch value := value.(type) {
	case int64:
		to = binary.AppendVarint(append(to, 'i'), value)
	case string:
		to = append(append(to, 's'), plain.Text(value)...)
	case []byte:
		to = append(append(to, 'b'), value...)
	default:
		to = fmt.Append(append(to, 'v'), value)
	}
	return binary.AppendUvarint(to, uint64(len(to)))
}

func portable(value any, column *sql.ColumnType) any {
	switch column.DatabaseTypeName() {
	case "BOOLEAN":
		return value == int64(1) || value == true
	case "BLOB", "BYTEA":
		data, _ := value.([]byte)
		return append([]byte{}, data...)
	}
	return value
}

// batch inserts many rows with one statement.
type batch struct {
	tx      *Tx
	table   string
	columns []string
	values  []any
	size    int
	// statements are by the number of values.
	statements map[int]string
}

func (b *batch) add(columns []string, row []any) {
	b.columns, b.values = columns, append(b.values, row...)
	for _, value := range row {
		switch value := value.(type) {
		case string:
			b.size += len(value)
		case []byte:
			b.size += len(value)
		}
	}
	// A batch spares round trips. SQLite makes none, and is slow to bind many values.
	if !b.tx.store.Shared() || len(b.values) >= batchValues || b.size >= batchBytes {
		b.flush()
	}
}

func (b *batch) flush() {
	n := len(b.values)
	if n == 0 {
		return
	}
	if b.statements[n] == "" {
		places := make([]string, n)
		for i := range places {
			places[i] = fmt.Sprint("$", i+1)
		}
		var tuples []string
		for tuple := range slices.Chunk(places, len(b.columns)) {
			tuples = append(tuples, "("+strings.Join(tuple, ", ")+")")
		}
		b.statements[n] = `INSERT INTO ` + b.table + ` (` + strings.Join(b.columns, ", ") + `) VALUES ` + strings.Join(tuples, ", ")
	}
	b.tx.exec(b.statements[n], b.values...)
	b.values, b.size = b.values[:0], 0
}
