package state

import "time"

// Cursor is what a seat last saw of what it watches.
type Cursor struct {
	At time.Time `json:"at"`
	// Files maps a path to a stamp of its content, and Branches a branch to its tip.
	Files    map[string]string `json:"files,omitempty"`
	Branches map[string]string `json:"branches,omitempty"`
}

// Cursor returns a seat's cursor, if it has one.
func (tx *Tx) Cursor(seat string) (Cursor, bool) {
	return first(tx, jsonColumn[Cursor], `SELECT body FROM cursors WHERE seat = $1`, seat)
}

// SetCursor stores a seat's cursor.
func (tx *Tx) SetCursor(seat string, c Cursor) {
	tx.exec(`INSERT INTO cursors (seat, body) VALUES ($1, $2) ON CONFLICT (seat) DO UPDATE SET body = $2`, seat, encode(tx, c))
}

// ForgetCursor makes a seat start watching afresh.
func (tx *Tx) ForgetCursor(seat string) { tx.exec(`DELETE FROM cursors WHERE seat = $1`, seat) }
