package reconciler

import (
	"cmp"
	"fmt"
	"time"

	"corpus/state"
)

// holdHost makes a whole host wait if the event says that its account cannot be used.
func holdHost(tx *state.Tx, run state.Run, e state.Event) bool {
	switch e.Outcome {
	case state.OutcomeRateLimited:
		until := cmp.Or(e.Until, e.At.Add(unknownReset))
		extendWait(tx, state.HostWait{Host: run.Host, Until: until, Reason: fmt.Sprintf("host %s is rate limited", run.Host)})
	case state.OutcomeLoginExpired:
		reason := fmt.Sprintf("host %s has no working login; run `corpus host login %[1]s`, or give it a key and run `corpus resume`", run.Host)
		if tx.HostWaits()[run.Host].Reason != reason {
			tx.SetHostWait(state.HostWait{Host: run.Host, Reason: reason})
			Retract(tx, reason, e.At)
			Notify(tx, "", reason, e.At)
		}
	default:
		return false
	}
	return true
}

// extendWait makes a host wait, unless it waits for longer already.
func extendWait(tx *state.Tx, w state.HostWait) {
	if wait, ok := tx.HostWaits()[w.Host]; !ok || !wait.Until.IsZero() && !ahead(wait.Until, w.Until, MaxWait) {
		tx.SetHostWait(w)
	}
}

// unknownQuotaReset is how long to wait for a quota that names no reset time.
const unknownQuotaReset = time.Hour

// recordQuota stops a host's seats at their share of a subscription.
func recordQuota(tx *state.Tx, e state.Event) {
	roster := tx.Confirmed().Roster
	run, _ := tx.Run(e.Run)
	share := roster.Hosts[run.Host].QuotaShare
	if share == 0 || e.Share < share {
		return
	}
	reason := fmt.Sprintf("%.0f%% of the subscription's quota on host %s is used, and seats stop at %.0f%%", 100*e.Share, run.Host, 100*share)
	until := cmp.Or(e.Until, e.At.Add(unknownQuotaReset))
	extendWait(tx, state.HostWait{Host: run.Host, Until: until, Reason: reason})
	Notify(tx, fmt.Sprint("quota:", run.Host, ":", until.Unix()), reason, e.At)
	for name, turn := range tx.Turns() {
		if roster.Seats[name].Host == run.Host {
			tx.CancelTurn(turn.ID, reason)
		}
	}
}
