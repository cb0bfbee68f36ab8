package state

import (
	"errors"
	"fmt"
	"time"
)

// ErrDamaged is in every error that says the store no longer holds what was written to it.
var ErrDamaged = errors.New("`corpus state restore FILE` puts a backup in its place")

// Damaged returns an error that says what is wrong with the store, and wraps [ErrDamaged].
func Damaged(what string) error { return fmt.Errorf("it is damaged (%s): %w", what, ErrDamaged) }

// Verify checks the database's own structure and the chain of receipts, and returns
// the number of receipts.
func (tx *Tx) Verify() (int, error) {
	if verdict := tx.store.dialect.damage(tx); verdict != "" {
		return 0, Damaged(verdict)
	}
	type link struct{ body, hash string }
	links := all(tx, func(l *link) []any { return []any{&l.body, &l.hash} }, `SELECT body, hash FROM receipts ORDER BY seq`)
	previous := ""
	for i, l := range links {
		if chain(previous, l.body) != l.hash {
			return 0, Damaged(fmt.Sprintf("the history has been altered at receipt %d", i+1))
		}
		previous = l.hash
	}
	return len(links), nil
}

// VerifyDerived checks what is worked out from other rows and then relied on: each squad
// revision's digest, and the totals that budgets are being held against.
func (tx *Tx) VerifyDerived(now time.Time) error {
	for _, digest := range all(tx, column[string], `SELECT digest FROM squad_revisions`) {
		tx.Revision(digest)
	}
	_, differ := first(tx, column[int], `WITH lines AS (
			SELECT ends, starts, seat, COALESCE(nano_usd, 0) AS usd, input + output + cache_read + cache_write AS tokens, turns
			FROM total_windows JOIN ledger ON at >= starts AND at < ends WHERE ends > $1)
		SELECT 1 FROM (SELECT * FROM lines UNION ALL SELECT ends, starts, '', usd, tokens, turns FROM lines
			UNION ALL SELECT ends, starts, seat, -nano_usd, -tokens, -turns FROM totals WHERE ends > $1) AS sides
		GROUP BY ends, starts, seat HAVING SUM(usd) <> 0 OR SUM(tokens) <> 0 OR SUM(turns) <> 0 LIMIT 1`, millis(now))
	if differ {
		return Damaged("the budgets' totals differ from the ledger")
	}
	return nil
}
