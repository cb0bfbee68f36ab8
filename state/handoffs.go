package state

import (
	"time"
	"unicode/utf8"

	"corpus/internal/plain"
	"corpus/spec"
)

// Handoff is one retirement, and the receipt of its baton.
type Handoff struct {
	ID   string `json:"id"`
	Seat string `json:"seat"`
	// Holder retired, on the word of Author, in the turn Turn if in any.
	Holder int64     `json:"holder"`
	Author string    `json:"author"`
	Turn   int64     `json:"-"`
	At     time.Time `json:"at"`
	// Successor is the holder that the baton reached, and Received is when.
	Successor int64     `json:"successor,omitempty"`
	Received  time.Time `json:"received,omitzero"`
}

// Words are what a holder leaves, byte for byte.
type Words struct{ Baton, Roll []byte }

// Readable returns a baton or a roll as UTF-8 text, however it was saved.
func Readable(words []byte) string {
	if text, err := spec.Text(words); err == nil && !utf8.Valid(words) {
		words = text
	}
	return plain.Text(string(words))
}

func handoffColumns(h *Handoff) []any {
	return []any{&h.ID, &h.Seat, &h.Holder, &h.Author, &h.Turn, instant{&h.At}, &h.Successor, instant{&h.Received}}
}

const selectHandoffs = `SELECT id, seat, holder, author, turn, at, successor, received FROM handoffs`

// AddHandoff stores a retirement and returns its id.
func (tx *Tx) AddHandoff(h Handoff, w Words) string {
	h.ID = tx.newID("handoffs", "h-")
	tx.exec(`INSERT INTO handoffs (id, seat, holder, author, turn, at) VALUES ($1, $2, $3, $4, $5, $6)`, h.ID, h.Seat, h.Holder, h.Author, h.Turn, millis(h.At))
	// A nil slice would be stored as NULL.
	tx.exec(`INSERT INTO handoff_words (handoff, baton, roll) VALUES ($1, $2, $3)`, h.ID, append([]byte{}, w.Baton...), append([]byte{}, w.Roll...))
	tx.Index(Document{Kind: DocBaton, Ref: h.ID, Text: Readable(w.Baton)})
	if len(w.Roll) > 0 {
		tx.Index(Document{Kind: DocRoll, Ref: h.ID, Text: Readable(w.Roll)})
	}
	return h.ID
}

// HandoffIDs returns the id that equals prefix, or else a few that begin with it.
func (tx *Tx) HandoffIDs(prefix string) []string { return tx.matching("handoffs", prefix) }

// Handoff returns one handoff, if it exists.
func (tx *Tx) Handoff(id string) (Handoff, bool) {
	return first(tx, handoffColumns, selectHandoffs+` WHERE id = $1`, id)
}

// Handoffs returns the latest handoffs of a seat, or of all if it is "", newest first.
func (tx *Tx) Handoffs(seat string, limit int) []Handoff {
	if seat == "" {
		return all(tx, handoffColumns, selectHandoffs+` ORDER BY seq DESC LIMIT $1`, limit)
	}
	return all(tx, handoffColumns, selectHandoffs+` WHERE seat = $2 ORDER BY seq DESC LIMIT $1`, limit, seat)
}

// LastHandoff returns a seat's latest handoff, if it has had one.
func (tx *Tx) LastHandoff(seat string) (Handoff, bool) {
	return first(tx, handoffColumns, selectHandoffs+` WHERE seat = $1 ORDER BY seq DESC LIMIT 1`, seat)
}

// Words returns a handoff's baton and roll.
func (tx *Tx) Words(handoff string) Words {
	words, _ := first(tx, func(w *Words) []any { return []any{&w.Baton, &w.Roll} }, `SELECT baton, roll FROM handoff_words WHERE handoff = $1`, handoff)
	return words
}

// Departure is a seat between a retirement and the seating of the successor. Any run
// that it has is the retired holder's.
type Departure struct {
	Seat string
	// EmptyChair keeps even a resident vacant until it has work.
	EmptyChair bool
}

// Departures returns the departures, by seat.
func (tx *Tx) Departures() map[string]Departure {
	departures := all(tx, func(d *Departure) []any { return []any{&d.Seat, &d.EmptyChair} }, `SELECT seat, empty_chair FROM departures`)
	return byName(departures, func(d Departure) string { return d.Seat })
}

// SetDeparture begins or replaces a seat's departure.
func (tx *Tx) SetDeparture(d Departure) {
	tx.exec(`INSERT INTO departures (seat, empty_chair) VALUES ($1, $2) ON CONFLICT (seat) DO UPDATE SET empty_chair = $2`, d.Seat, d.EmptyChair)
}

// EndDeparture ends a seat's departure, if it has one.
func (tx *Tx) EndDeparture(seat string) { tx.exec(`DELETE FROM departures WHERE seat = $1`, seat) }
