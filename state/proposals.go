package state

import (
	"encoding/json"
	"time"

	"corpus/spec"
)

// SeatProposal is a new seat that waits for the operator.
type SeatProposal struct {
	Name  string     `json:"name"`
	By    string     `json:"by"`
	At    time.Time  `json:"at"`
	Draft spec.Draft `json:"draft"`
	// Content is the seat that the draft resolves to among the declarations.
	Content json.RawMessage `json:"content"`
	// Replaces names the seat that would make room for it.
	Replaces string `json:"replaces,omitempty"`
	// Blocked says why it could not be added to the declarations.
	Blocked string `json:"blocked,omitempty"`
	// Declined says why the operator did not want it.
	Declined string `json:"declined,omitempty"`
}

// SeatProposals returns the open and the declined proposals, by name.
func (tx *Tx) SeatProposals() map[string]SeatProposal {
	return byName(all(tx, jsonColumn[SeatProposal], `SELECT body FROM seat_proposals`), func(p SeatProposal) string { return p.Name })
}

// SetSeatProposal records a proposal.
func (tx *Tx) SetSeatProposal(p SeatProposal) {
	tx.exec(`INSERT INTO seat_proposals (name, body) VALUES ($1, $2) ON CONFLICT (name) DO UPDATE SET body = $2`, p.Name, encode(tx, p))
}

// ForgetSeatProposal drops the proposal for a seat that now exists.
func (tx *Tx) ForgetSeatProposal(name string) {
	tx.exec(`DELETE FROM seat_proposals WHERE name = $1`, name)
}
