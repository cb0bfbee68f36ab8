package state

import (
	"time"
)

// Swept is when the sweep last ran, or when the organisation began.
const Swept Setting[time.Time] = "swept"

// Edited is when corpus last wrote to the declarations, by the machine's own clock.
const Edited Setting[time.Time] = "edited"

// Candidate is where a seat stands with the sweep.
type Candidate struct {
	Seat string
	// Raised is when it became a candidate for eviction, or zero if it is none.
	Raised time.Time
	// KeptUntil is how long the operator has declined to hear of it.
	KeptUntil time.Time
	// Nomination names the proposed seat that it would make room for.
	Nomination string
	// Blocked says why it could not be taken out of the declarations.
	Blocked string
}

// Candidates returns the seats that are raised or kept, by name.
func (tx *Tx) Candidates() map[string]Candidate {
	columns := func(c *Candidate) []any {
		return []any{&c.Seat, instant{&c.Raised}, instant{&c.KeptUntil}, &c.Nomination, &c.Blocked}
	}
	return byName(all(tx, columns, `SELECT seat, raised, kept_until, nomination, blocked FROM candidates`), func(c Candidate) string { return c.Seat })
}

// SetCandidate records where a seat stands.
func (tx *Tx) SetCandidate(c Candidate) {
	tx.exec(`INSERT INTO candidates (seat, raised, kept_until, nomination, blocked) VALUES ($1, $2, $3, $4, $5)
		ON CONFLICT (seat) DO UPDATE SET raised = $2, kept_until = $3, nomination = $4, blocked = $5`,
		c.Seat, millis(c.Raised), millis(c.KeptUntil), c.Nomination, c.Blocked)
}

// ForgetCandidate ends a seat's standing with the sweep.
func (tx *Tx) ForgetCandidate(seat string) { tx.exec(`DELETE FROM candidates WHERE seat = $1`, seat) }

// LastMessage returns when a seat was last sent something to do, or zero.
func (tx *Tx) LastMessage(seat string) time.Time {
	sent, _ := first(tx, timeColumn, `SELECT sent FROM messages
		WHERE seat = $1 AND cause <> 'notice' AND status NOT IN ('skipped', 'posted') ORDER BY id DESC LIMIT 1`, seat)
	return sent
}
