package state

import (
	"crypto/rand"
	"encoding/hex"
)

// named is a table whose rows have an id that people type.
type named string

// newID returns an id that no row of the table has: the prefix and eight random hex digits.
func (tx *Tx) newID(table named, prefix string) string {
	for {
		var random [4]byte
		_, _ = rand.Read(random[:]) // It never fails.
		if id := prefix + hex.EncodeToString(random[:]); len(tx.matching(table, id)) == 0 {
			return id
		}
	}
}

// matching returns the id that equals prefix or else the first few that begin with it.
func (tx *Tx) matching(table named, prefix string) []string {
	// No id has a character that sorts after the tilde.
	ids := all(tx, column[string], `SELECT id FROM `+string(table)+` WHERE id >= $1 AND id < $2 ORDER BY id LIMIT 4`, prefix, prefix+"~")
	if len(ids) > 0 && ids[0] == prefix {
		return ids[:1]
	}
	return ids
}
