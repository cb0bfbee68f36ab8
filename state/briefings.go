package state

import (
	"slices"
	"time"
)

// The causes of the messages that go before all others at a desk.
const (
	// Briefing is a successor's first turn. Its text is composed when the turn begins.
	Briefing Cause = "briefing"
	// Retirement asks a holder to retire.
	Retirement Cause = "retire"
)

// FirstInLine returns the oldest of a seat's queued briefings and requests to retire, without its text.
func (tx *Tx) FirstInLine(seat string) (Message, bool) {
	return first(tx, messageColumns, selectHeads+` WHERE status = 'queued' AND cause IN ('briefing', 'retire') AND seat = $1 ORDER BY id LIMIT 1`, seat)
}

// CountBriefings returns the number of briefing turns that were queued for a seat at or after a time.
func (tx *Tx) CountBriefings(seat string, since time.Time) int {
	n, _ := first(tx, column[int], `SELECT COUNT(*) FROM messages WHERE cause = 'briefing' AND seat = $1 AND sent >= $2`, seat, millis(since))
	return n
}

// Briefed reports whether a turn has carried a holder's briefing, and whether it was seen to arrive.
func (tx *Tx) Briefed(holder int64) (offered, arrived bool) {
	at, offered := first(tx, column[int64], `SELECT arrived FROM briefings WHERE holder = $1`, holder)
	return offered, at > 0
}

// OfferBriefing records that a turn carries a holder's briefing, and so each of the
// seat's batons that has reached nobody.
func (tx *Tx) OfferBriefing(seat string, holder, turn int64) {
	tx.exec(`INSERT INTO briefings (holder, turn) VALUES ($1, $2) ON CONFLICT (holder) DO UPDATE SET turn = $2`, holder, turn)
	tx.exec(`UPDATE handoffs SET carried = $2 WHERE seat = $1 AND received = 0`, seat, turn)
}

// WithdrawOffer forgets that a turn carried a briefing, unless that has arrived.
func (tx *Tx) WithdrawOffer(turn int64) {
	tx.exec(`DELETE FROM briefings WHERE arrived = 0 AND turn = $1`, turn)
}

// ReceiveBriefing writes the receipts of all that an event's turn carried, if it carried anything.
func (tx *Tx) ReceiveBriefing(e Event) {
	const holder = `(SELECT holder FROM runs WHERE id = $3)`
	if tx.exec(`UPDATE briefings SET arrived = $2 WHERE arrived = 0 AND turn = $1 AND holder = `+holder, e.Message, millis(e.At), e.Run) {
		tx.exec(`UPDATE handoffs SET received = $2, successor = `+holder+` WHERE seat = $4 AND carried = $1 AND received = 0`, e.Message, millis(e.At), e.Run, e.Seat)
	}
}

// LastHolder returns the id of a seat's present or latest holder, or 0 if it has had none.
func (tx *Tx) LastHolder(seat string) int64 {
	id, _ := first(tx, column[int64], `SELECT COALESCE(MAX(id), 0) FROM holders WHERE seat = $1`, seat)
	return id
}

// Prompted reports whether a run's transcript has a turn.
func (tx *Tx) Prompted(run string) bool {
	_, found := first(tx, column[int64], `SELECT seq FROM events WHERE run = $1 AND kind = 'prompt' LIMIT 1`, run)
	return found
}

// LostHolder returns the latest of a seat's holders after the given one that took a
// turn at the desk and has gone.
func (tx *Tx) LostHolder(seat string, after int64) (Holder, bool) {
	return first(tx, holderColumns, selectHolders+` WHERE seat = $1 AND id > $2 AND ended > 0 AND EXISTS (SELECT 1 FROM runs
		JOIN events ON events.run = runs.id WHERE holder = holders.id AND thread = '' AND kind = 'prompt') ORDER BY id DESC LIMIT 1`, seat, after)
}

// TenureEvents returns the last events at a seat's desk of the holders after one and
// up to another, oldest first.
func (tx *Tx) TenureEvents(seat string, after, upTo int64, limit int) []Event {
	events := all(tx, eventColumns, selectEvents+` WHERE seat = $1 AND run IN (SELECT id FROM runs WHERE thread = '' AND holder IN
		(SELECT id FROM holders WHERE seat = $1 AND id > $2 AND id <= $3)) ORDER BY id DESC LIMIT $4`, seat, after, upTo, limit)
	slices.Reverse(events)
	return events
}
