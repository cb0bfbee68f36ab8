package reconciler

import (
	"slices"
	"time"

	"corpus/internal/budget"
	"corpus/spec"
	"corpus/state"
)

// Floor is all that tending knows: the confirmed organisation and what it is doing.
type Floor struct {
	Now    time.Time
	Roster spec.Roster
	Placement
	// Attended says which machines have a loop that can be heard.
	Attended     map[string]bool
	Paused, Down bool
	Seats        map[string]state.Seat
	// Runs and Turns are by seat.
	Runs  map[string]state.Run
	Turns map[string]state.Message
	// Heads are the first queued message of each seat, oldest first.
	Heads []state.Message
	// Asks are the questions whose senders wait for them.
	Asks       []state.Message
	HostWaits  map[string]state.HostWait
	Intents    []state.Intent
	Books      budget.Books
	Departures map[string]state.Departure
	// Unfit says, by host, why this process cannot start its plugin.
	Unfit map[string]string
	// Residents is set when residents are to be started without a message.
	Residents bool
}

// Floor reads what the store knows of the floor.
func (r *Reconciler) Floor(tx *state.Tx) *Floor {
	now, roster := r.Now(), tx.Confirmed().Roster
	placement := r.Placement(tx)
	return &Floor{
		Placement: placement, Attended: tx.Attended(placement.machines(roster)...),
		Now: now, Roster: roster, Books: budget.Open(tx, now, roster),
		Paused: state.Paused.Get(tx), Down: state.Down(r.Machine).Get(tx),
		Seats: tx.Seats(), Runs: tx.LiveRuns(), Turns: tx.Turns(), Heads: tx.QueueHeads(), Asks: tx.OpenAsks(),
		HostWaits: tx.HostWaits(), Intents: intentsOn(tx, r.Machine), Departures: tx.Departures(),
	}
}

// Residency returns the residency that is in force for a seat.
func (f *Floor) Residency(name string) spec.Residency { return f.Roster.InForce(name) }

// Config returns a digest of all that a run of the seat is started with. A run whose
// digest is out of date ends after its turn.
func (f *Floor) Config(name string) string { return runConfig(f.Roster, name) }

func runConfig(roster spec.Roster, name string) string {
	seat := roster.Seats[name]
	seat.Residency, seat.Budget, seat.Expires, seat.WhileExists = roster.InForce(name), spec.Budget{}, "", ""
	return Digest(struct {
		Seat  spec.Seat `json:"seat"`
		Host  spec.Host `json:"host"`
		Dir   string    `json:"dir"`
		Squad string    `json:"squad,omitempty"`
	}{seat, roster.Hosts[seat.Host], roster.Org.Dir, roster.Squads[seat.Squad].Digest})
}

// ahead reports whether a wait has yet to end. One that ends further off than the longest
// of its sort was set before the clock was put back, and is over.
func ahead(end, now time.Time, longest time.Duration) bool {
	return end.After(now) && end.Sub(now) <= longest
}

// WaitsFor reports whether one seat's turn waits, directly or through others, for
// another seat's answer.
func (f *Floor) WaitsFor(from, to string) bool {
	reached := []string{from}
	for i := 0; i < len(reached); i++ {
		for _, ask := range f.Asks {
			if ask.Sender == reached[i] && !slices.Contains(reached, ask.Seat) {
				reached = append(reached, ask.Seat)
			}
		}
	}
	return slices.Contains(reached, to)
}
