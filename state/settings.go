package state

import "corpus/internal/proc"

// LocalMachine is the name of the machine in an organisation that has only one.
const LocalMachine = "local"

// Setting names a single stored value.
type Setting[T any] string

// The settings.
const (
	// Identity is made with the store.
	Identity Setting[Organisation] = "identity"
	// Founder is the public key that gave the first confirmation.
	Founder Setting[string] = "founder"
	// Paused holds back every new turn until the operator resumes.
	Paused Setting[bool] = "paused"
)

// Down holds back a machine's new runs until the operator's next command there that starts one.
func Down(machine string) Setting[bool] { return Setting[bool]("down:" + machine) }

// Proposed is what a machine's loop last found.
func Proposed(machine string) Setting[Proposal] { return Setting[Proposal]("proposed:" + machine) }

// Loop is the process of a machine's loop.
func Loop(machine string) Setting[proc.ID] { return Setting[proc.ID]("loop:" + machine) }

// Organisation tells one organisation's actions from every other's.
type Organisation struct {
	ID string `json:"id"`
	// Epoch changes when a backup is restored, so that old confirmations do not count again.
	Epoch string `json:"epoch"`
}

// Proposal sums up a plan.
type Proposal struct {
	Plan    string `json:"plan,omitempty"`
	Waiting int    `json:"waiting,omitempty"`
	// Suggestions counts the eviction candidates and proposed seats.
	Suggestions int `json:"suggestions,omitempty"`
	// Problem says why there is no plan, such as a roster that does not load.
	Problem string `json:"problem,omitempty"`
}

// Get returns the value, which is zero until it is set.
func (s Setting[T]) Get(tx *Tx) T {
	value, _ := first(tx, jsonColumn[T], `SELECT value FROM settings WHERE name = $1`, string(s))
	return value
}

// Set stores the value.
func (s Setting[T]) Set(tx *Tx, value T) {
	if text := encode(tx, value); text != encode(tx, s.Get(tx)) {
		tx.exec(`INSERT INTO settings (name, value) VALUES ($1, $2) ON CONFLICT (name) DO UPDATE SET value = $2`, string(s), text)
	}
}
