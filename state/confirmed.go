package state

import (
	"database/sql"
	"encoding/json"

	"corpus/spec"
)

// Confirmed is the organisation as the operator has confirmed it. It is shared, so
// it must not be changed.
type Confirmed struct {
	Roster spec.Roster
	// Generations counts the changes to each part, including its removals.
	Generations map[spec.Key]int64
	// Revision counts all changes.
	Revision int64

	// head is the hash of the last receipt. A revision's number comes again after a restore.
	head string
}

// Voucher returns an error unless it can vouch for the parts that a store calls confirmed.
// They are settled unless the transaction itself has changed them.
type Voucher func(tx *Tx, parts map[spec.Key]json.RawMessage, settled bool) error

// Vouch makes every transaction fail that reads a confirmed organisation which v refuses.
// It must be called before the store is used concurrently.
func (s *Store) Vouch(v Voucher) { s.voucher = v }

// ConfirmedPart is one part of the confirmed organisation, as it is stored. One that has been removed has no body.
type ConfirmedPart struct {
	spec.Key
	Generation int64
	Body       []byte
}

// ConfirmedParts returns every part that has ever been confirmed.
func (tx *Tx) ConfirmedParts() []ConfirmedPart {
	return all(tx, func(p *ConfirmedPart) []any { return []any{&p.Kind, &p.Name, &p.Generation, &p.Body} },
		`SELECT kind, name, generation, body FROM confirmed`)
}

// Confirmed returns the confirmed organisation, decoding it only when it has changed.
func (tx *Tx) Confirmed() *Confirmed {
	last := tx.lastReceipt()
	if cached := tx.store.confirmed.Load(); cached != nil && cached.head == last.Hash && !tx.reconfirmed {
		return cached
	}
	parts := tx.ConfirmedParts()
	c := &Confirmed{Revision: last.Seq, head: last.Hash, Generations: make(map[spec.Key]int64, len(parts))}
	for _, p := range parts {
		c.Generations[p.Key] = p.Generation
		tx.fail(c.Roster.Set(p.Key, p.Body))
	}
	if voucher := tx.store.voucher; voucher != nil && tx.err == nil {
		bodies := make(map[spec.Key]json.RawMessage, len(parts))
		for _, p := range parts {
			bodies[p.Key] = p.Body
		}
		if tx.fail(voucher(tx, bodies, !tx.reconfirmed)); tx.err != nil {
			return &Confirmed{}
		}
	}
	if tx.err == nil && !tx.reconfirmed {
		tx.store.confirmed.Store(c)
	}
	return c
}

// Confirm replaces one part, or removes it if body is nil, provided that it is still
// at the given generation. The same transaction must add a receipt.
func (tx *Tx) Confirm(key spec.Key, generation int64, body json.RawMessage) bool {
	tx.reconfirmed = true
	return tx.exec(`INSERT INTO confirmed (kind, name, generation, body) VALUES ($1, $2, $3 + 1, $4)
		ON CONFLICT (kind, name) DO UPDATE SET generation = $3 + 1, body = $4 WHERE confirmed.generation = $3`,
		key.Kind, key.Name, generation, sql.NullString{String: string(body), Valid: body != nil})
}

// Generation returns how many times one part has changed.
func (tx *Tx) Generation(key spec.Key) int64 {
	generation, _ := first(tx, column[int64], `SELECT generation FROM confirmed WHERE kind = $1 AND name = $2`, key.Kind, key.Name)
	return generation
}
