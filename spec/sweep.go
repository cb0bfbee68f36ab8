package spec

import (
	"fmt"
	"time"
)

// Sweep says how often seats are tested for eviction, and how long one may be idle.
type Sweep struct {
	Every   Duration `json:"every"`
	IdleFor Duration `json:"idleFor"`
}

// Expiry returns the moment after the last day for which the seat's reason holds, or
// the zero time if it has no such day.
func (s Seat) Expiry(zone *time.Location) time.Time {
	day, err := time.ParseInLocation(time.DateOnly, s.Expires, zone)
	if err != nil {
		return time.Time{}
	}
	return day.AddDate(0, 0, 1)
}

func (r Roster) checkSweep(problems *Diagnostics) {
	if every := r.Org.Sweep.Every; every > 0 && every.Std() < minEvery {
		problems.add(Path{"org", "sweep", "every"}, "sweep.every is shorter than the limit of "+minEvery.String(), "lengthen it")
	}
	for name, seat := range r.Seats {
		if seat.Expires != "" && seat.Expiry(time.UTC).IsZero() {
			problems.add(Path{"seats", name, "expires"}, fmt.Sprintf("expires cannot be %q", seat.Expires), `want a date such as "2027-03-01"`)
		}
		if seat.WhileExists != "" && !inProject(cleanPath(seat.WhileExists)) {
			problems.add(Path{"seats", name, "whileExists"}, fmt.Sprintf("%q is outside the repository", seat.WhileExists), "name a file or folder inside it")
		}
	}
}
