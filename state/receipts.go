package state

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"time"
)

// Receipt is the lasting record of one applied action.
type Receipt struct {
	// ID is the action's.
	ID      string    `json:"id"`
	Seq     int64     `json:"seq"`
	At      time.Time `json:"at"`
	Kind    string    `json:"kind"`
	Target  string    `json:"target"`
	Reason  string    `json:"reason"`
	Changes []Change  `json:"changes,omitempty"`
	// Content is what was applied.
	Content json.RawMessage `json:"content,omitempty"`
	// These are the rest of what the action's id is a digest of.
	Epoch      string `json:"epoch,omitempty"`
	Generation int64  `json:"generation,omitempty"`
	Heir       string `json:"heir,omitempty"`
	Desk       string `json:"desk,omitempty"`
	Raised     int64  `json:"raised,omitempty"`
	// Confirmation is the digest of the confirmation that allowed it.
	Confirmation string `json:"confirmation,omitempty"`
	Signer       string `json:"signer,omitempty"`
	// Hash covers this receipt and the hash of the one before.
	Hash string `json:"hash,omitempty"`
}

// Change is one field's part in an action. A value is JSON, and nil where the field is absent.
type Change struct {
	Field  string          `json:"field"`
	Before json.RawMessage `json:"before,omitempty"`
	After  json.RawMessage `json:"after,omitempty"`
}

func chain(previous, body string) string {
	sum := sha256.Sum256([]byte(previous + "\n" + body))
	return hex.EncodeToString(sum[:])
}

// lastReceipt returns the place and the hash of the last receipt.
func (tx *Tx) lastReceipt() Receipt {
	last, _ := first(tx, func(r *Receipt) []any { return []any{&r.Seq, &r.Hash} }, `SELECT seq, hash FROM receipts ORDER BY seq DESC LIMIT 1`)
	return last
}

// AddReceipts appends to the history, filling in each receipt's place and hash.
func (tx *Tx) AddReceipts(receipts []Receipt) {
	last := tx.lastReceipt()
	for i := range receipts {
		r := &receipts[i]
		r.Seq, r.Hash = last.Seq+1, ""
		body := encode(tx, r)
		r.Hash = chain(last.Hash, body)
		tx.exec(`INSERT INTO receipts (seq, action, kind, target, body, hash) VALUES ($1, $2, $3, $4, $5, $6)`,
			r.Seq, r.ID, r.Kind, r.Target, body, r.Hash)
		last = *r
	}
}

func receiptColumns(r *Receipt) []any { return []any{decoded[Receipt]{r}, &r.Hash} }

// Receipts returns the last receipts for a target, or for all if it is "", oldest first.
func (tx *Tx) Receipts(target string, limit int) []Receipt {
	return all(tx, receiptColumns, `SELECT body, hash FROM
		(SELECT seq, body, hash FROM receipts WHERE $1 IN ('', target) ORDER BY seq DESC LIMIT $2) AS latest ORDER BY seq`, target, limit)
}

// Receipt returns the receipt of an action, if it has been applied.
func (tx *Tx) Receipt(action string) (Receipt, bool) {
	return first(tx, receiptColumns, `SELECT body, hash FROM receipts WHERE action = $1`, action)
}

// KeepConfirmation stores a confirmation file's bytes.
func (tx *Tx) KeepConfirmation(digest string, signed []byte) {
	tx.exec(`INSERT INTO confirmations (digest, signed) VALUES ($1, $2) ON CONFLICT DO NOTHING`, digest, string(signed))
}

// ConfirmationOf returns the confirmation file behind the last receipt of either kind.
func (tx *Tx) ConfirmationOf(kind, otherKind string) []byte {
	receipt, _ := first(tx, receiptColumns, `SELECT body, hash FROM receipts WHERE kind IN ($1, $2) ORDER BY seq DESC LIMIT 1`, kind, otherKind)
	return tx.Confirmation(receipt.Confirmation)
}

// Confirmation returns a confirmation file that has been kept.
func (tx *Tx) Confirmation(digest string) []byte {
	signed, _ := first(tx, column[[]byte], `SELECT signed FROM confirmations WHERE digest = $1`, digest)
	return signed
}
