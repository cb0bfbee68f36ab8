package state

import "time"

// Seat is what tending remembers about a confirmed seat.
type Seat struct {
	Name    string
	Spawned time.Time
	// Slot is the last time on its schedule that has been dealt with.
	Slot   time.Time
	Paused bool
	// Failures counts the runs in a row that crashed, Error says why the last one
	// did, and Retry is when the next may start.
	Failures int
	Error    string
	Retry    time.Time
	// Unfit says why the last attempt to start it was not made.
	Unfit string
	// Trouble says why its last turn failed, and Denied names the last tool refused to it in that turn.
	Trouble, Denied string
}

func seatColumns(s *Seat) []any {
	return []any{&s.Name, instant{&s.Spawned}, instant{&s.Slot}, &s.Paused, &s.Failures, &s.Error, instant{&s.Retry}, &s.Unfit, &s.Trouble, &s.Denied}
}

const selectSeats = `SELECT name, spawned, slot, paused, failures, error, retry, unfit, trouble, denied FROM seats`

// Seats returns every seat, by name.
func (tx *Tx) Seats() map[string]Seat {
	return byName(all(tx, seatColumns, selectSeats), func(s Seat) string { return s.Name })
}

// Seat returns one seat, if it exists.
func (tx *Tx) Seat(name string) (Seat, bool) {
	return first(tx, seatColumns, selectSeats+` WHERE name = $1`, name)
}

// AddSeat starts a seat's record.
func (tx *Tx) AddSeat(name string, now time.Time) {
	tx.exec(`INSERT INTO seats (name, spawned, slot) VALUES ($1, $2, $2)`, name, millis(now))
}

// RemoveSeat ends a seat's record.
func (tx *Tx) RemoveSeat(name string) {
	tx.exec(`DELETE FROM seats WHERE name = $1`, name)
	tx.ForgetCursor(name)
}

// SetSlot moves a seat's schedule on to the given time.
func (tx *Tx) SetSlot(name string, slot time.Time) {
	tx.exec(`UPDATE seats SET slot = $2 WHERE name = $1`, name, millis(slot))
}

// SetPaused pauses or resumes a seat, or every seat if name is "".
func (tx *Tx) SetPaused(name string, paused bool) {
	tx.exec(`UPDATE seats SET paused = $2 WHERE $1 IN ('', name) AND paused <> $2`, name, paused)
}

// SetFailures records a crash.
func (tx *Tx) SetFailures(name string, failures int, cause string, retry time.Time) {
	tx.exec(`UPDATE seats SET failures = $2, error = $3, retry = $4 WHERE name = $1`, name, failures, cause, millis(retry))
}

// ClearFailures forgets a seat's crashes.
func (tx *Tx) ClearFailures(name string) {
	tx.exec(`UPDATE seats SET failures = 0, error = '', retry = 0 WHERE name = $1 AND failures > 0`, name)
}

// SetUnfit records why a seat cannot be started, or with "" that it can.
func (tx *Tx) SetUnfit(name, cause string) {
	tx.exec(`UPDATE seats SET unfit = $2 WHERE name = $1 AND unfit <> $2`, name, cause)
}

// SetTrouble records why a seat's last turn failed, or with "" that it did not.
func (tx *Tx) SetTrouble(name, cause string) {
	tx.exec(`UPDATE seats SET trouble = $2 WHERE name = $1 AND trouble <> $2`, name, cause)
}

// SetDenied records the last tool refused to a seat in its turn.
func (tx *Tx) SetDenied(name, tool string) {
	tx.exec(`UPDATE seats SET denied = $2 WHERE name = $1 AND denied <> $2`, name, tool)
}
