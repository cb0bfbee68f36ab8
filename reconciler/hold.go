package reconciler

import (
	"context"
	"fmt"
	"slices"
	"time"

	"corpus/state"
)

// Hold is a reason why a seat may not start a turn. The zero value is none.
type Hold struct {
	Status SeatStatus
	Reason string
	// Until is when it ends by itself, or zero if it does not.
	Until time.Time
}

// Hold returns what holds a seat back, if anything does.
func (f *Floor) Hold(name string) Hold {
	seat, host := f.Seats[name], f.Roster.Seats[name].Host
	wait, waits := f.HostWaits[host]
	_, live := f.Runs[name]
	here := f.Here(name)
	limit, exhausted := f.Exhausted(name)
	switch {
	case f.Paused:
		return Hold{Status: Paused, Reason: "the organisation is paused; run `corpus resume`"}
	case seat.Paused:
		return Hold{Status: Paused, Reason: fmt.Sprintf("it is paused; run `corpus resume %s`", name)}
	case !here && f.silent(f.MachineOf(name)):
		return Hold{Status: Unknown, Reason: f.silence(f.MachineOf(name))}
	case exhausted:
		return Hold{Status: OverBudget, Reason: limit.String(), Until: limit.Resets}
	case seat.Failures >= MaxFailures:
		return Hold{Status: Blocked, Reason: fmt.Sprintf("%d runs in a row failed, the last with: %s; run `corpus resume %s` to try again", seat.Failures, seat.Error, name)}
	case waits && wait.Until.IsZero():
		return Hold{Status: Blocked, Reason: wait.Reason}
	case !live && !here && seat.Unfit != "":
		return Hold{Status: Blocked, Reason: seat.Unfit}
	case !live && here && f.Unfit[host] != "":
		return Hold{Status: Blocked, Reason: f.Unfit[host]}
	case waits && ahead(wait.Until, f.Now, MaxWait):
		return Hold{Status: Waiting, Reason: wait.Reason, Until: wait.Until}
	case !live && ahead(seat.Retry, f.Now, maxBackoff):
		return Hold{Status: Waiting, Reason: "its last run failed: " + seat.Error, Until: seat.Retry}
	case here && slices.ContainsFunc(f.Intents, func(i state.Intent) bool { return i.Target == name || i.Target == "" }):
		return Hold{Status: Waiting, Reason: "an applied change is still being carried out", Until: f.Now.Add(recheck)}
	}
	return Hold{}
}

// Held reports whether there is a hold.
func (h Hold) Held() bool { return h.Status != "" }

// patience is the longest hold that someone who waits for a turn waits out.
const patience = time.Minute

// CheckHold returns an error if a seat is held back for longer than is worth waiting.
func (r *Reconciler) CheckHold(ctx context.Context, f *Floor, seat string) error {
	f.Unfit = r.UnfitHosts(ctx, f)
	switch hold := f.Hold(seat); {
	case hold.Held() && hold.Until.IsZero():
		return fmt.Errorf("%s cannot take a turn: %s", seat, hold.Reason)
	case hold.Until.Sub(f.Now) > patience:
		return fmt.Errorf("%s cannot take a turn until %s: %s", seat, f.deadline(hold.Until), hold.Reason)
	}
	return nil
}

// Deadline is the layout of a time that someone must wait for. It names the zone, since
// the organisation's need not be the reader's.
const Deadline = "2006-01-02 15:04:05 MST"

func (f *Floor) deadline(t time.Time) string { return t.In(f.Roster.Org.Location()).Format(Deadline) }
