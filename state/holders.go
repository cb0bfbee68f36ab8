package state

import "time"

// Holder is the agent that fills a seat for one tenure: one conversation, resumed
// from run to run.
type Holder struct {
	ID   int64
	Seat string
	Host string
	// Session is what the host needs to resume the conversation.
	Session      string
	Began, Ended time.Time
	// Ending says why the tenure ended.
	Ending string
}

func holderColumns(h *Holder) []any {
	return []any{&h.ID, &h.Seat, &h.Host, &h.Session, instant{&h.Began}, instant{&h.Ended}, &h.Ending}
}

const selectHolders = `SELECT id, seat, host, session, began, ended, ending FROM holders`

// Holder returns one holder.
func (tx *Tx) Holder(id int64) Holder {
	holder, _ := first(tx, holderColumns, selectHolders+` WHERE id = $1`, id)
	return holder
}

// CurrentHolder returns a seat's holder, unless the seat is vacant.
func (tx *Tx) CurrentHolder(seat string) (Holder, bool) {
	return first(tx, holderColumns, selectHolders+` WHERE seat = $1 AND ended = 0`, seat)
}

// Holders returns a seat's latest holders, newest first.
func (tx *Tx) Holders(seat string, limit int) []Holder {
	return all(tx, holderColumns, selectHolders+` WHERE seat = $1 ORDER BY id DESC LIMIT $2`, seat, limit)
}

// AddHolder fills a vacant seat and returns the holder's id.
func (tx *Tx) AddHolder(seat, host string, now time.Time) int64 {
	return tx.insert(`INSERT INTO holders (seat, host, began) VALUES ($1, $2, $3) RETURNING id`, seat, host, millis(now))
}

// SetSession records how to resume a holder's conversation.
func (tx *Tx) SetSession(holder int64, session string) {
	tx.exec(`UPDATE holders SET session = $2 WHERE id = $1 AND session <> $2`, holder, session)
}

// EndHolder leaves a seat vacant.
func (tx *Tx) EndHolder(seat, ending string, now time.Time) {
	tx.exec(`UPDATE holders SET ended = $3, ending = $2 WHERE seat = $1 AND ended = 0`, seat, ending, millis(now))
	tx.WithdrawQueued(seat, Retirement, now) // It was meant for this holder.
}
