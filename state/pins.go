package state

import "time"

// Pin is a line that every holder of a seat is told, until someone unpins it.
type Pin struct {
	ID     string    `json:"id"`
	Seat   string    `json:"seat"`
	Text   string    `json:"text"`
	Author string    `json:"author"`
	Pinned time.Time `json:"pinned"`

	Unpinned time.Time `json:"unpinned,omitzero"`
	Unpinner string    `json:"unpinnedBy,omitempty"`
	Reason   string    `json:"reason,omitempty"`
}

func pinColumns(p *Pin) []any {
	return []any{&p.ID, &p.Seat, &p.Text, &p.Author, instant{&p.Pinned}, instant{&p.Unpinned}, &p.Unpinner, &p.Reason}
}

const selectPins = `SELECT id, seat, text, author, pinned, unpinned, unpinner, reason FROM pins`

// AddPin stores a pin and returns its id.
func (tx *Tx) AddPin(p Pin) string {
	p.ID = tx.newID("pins", "p-")
	tx.exec(`INSERT INTO pins (id, seat, text, author, pinned) VALUES ($1, $2, $3, $4, $5)`, p.ID, p.Seat, p.Text, p.Author, millis(p.Pinned))
	return p.ID
}

// PinIDs returns the id that equals prefix, or else a few that begin with it.
func (tx *Tx) PinIDs(prefix string) []string { return tx.matching("pins", prefix) }

// Pin returns one pin, which is zero if it does not exist.
func (tx *Tx) Pin(id string) Pin {
	pin, _ := first(tx, pinColumns, selectPins+` WHERE id = $1`, id)
	return pin
}

// Pins returns a seat's pinned lines, oldest first.
func (tx *Tx) Pins(seat string) []Pin {
	return all(tx, pinColumns, selectPins+` WHERE seat = $1 AND unpinned = 0 ORDER BY seq`, seat)
}

// FormerPins returns the lines that were last unpinned from a seat, newest first.
func (tx *Tx) FormerPins(seat string, limit int) []Pin {
	return all(tx, pinColumns, selectPins+` WHERE seat = $1 AND unpinned > 0 ORDER BY unpinned DESC LIMIT $2`, seat, limit)
}

// Unpin takes a line down. It fails if that has been done.
func (tx *Tx) Unpin(id, by, reason string, now time.Time) bool {
	return tx.exec(`UPDATE pins SET unpinned = $4, unpinner = $2, reason = $3 WHERE id = $1 AND unpinned = 0`, id, by, reason, millis(now))
}
