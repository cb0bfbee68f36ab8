package state

import (
	"encoding/json"
)

// Intent is work outside the store that an applied action still needs. It is
// recorded with the receipt and deleted once the work is seen to be done.
type Intent struct {
	ID     int64
	Action string
	Kind   string
	Target string
	Body   json.RawMessage
	// Machine is the one that has the files.
	Machine string
}

// AddIntent records an intent.
func (tx *Tx) AddIntent(i Intent) {
	tx.exec(`INSERT INTO intents (action, kind, target, body, machine) VALUES ($1, $2, $3, $4, $5)`, i.Action, i.Kind, i.Target, encode(tx, i.Body), i.Machine)
}

// Intents returns the open intents, oldest first.
func (tx *Tx) Intents() []Intent {
	return all(tx, func(i *Intent) []any {
		return []any{&i.ID, &i.Action, &i.Kind, &i.Target, decoded[json.RawMessage]{&i.Body}, &i.Machine}
	}, `SELECT id, action, kind, target, body, machine FROM intents ORDER BY id`)
}

// SettleIntent records that an intent's work is done.
func (tx *Tx) SettleIntent(id int64) { tx.exec(`DELETE FROM intents WHERE id = $1`, id) }

// PassIntents keeps a machine's intents its own when it takes another name.
func (tx *Tx) PassIntents(from, to string) {
	tx.exec(`UPDATE intents SET machine = $2 WHERE machine = $1`, from, to)
}
