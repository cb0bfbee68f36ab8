package reconciler

import (
	"context"
	"fmt"
	"slices"
	"time"

	"corpus/state"
)

const (
	// MaxFailures is the number of crashes in a row that blocks a seat.
	MaxFailures = 6
	// MaxAttempts is the most times that one message is delivered.
	MaxAttempts = 10

	// MaxWait is the furthest ahead that a rate limit or a quota is believed to end.
	MaxWait = 35 * 24 * time.Hour

	firstBackoff  = 500 * time.Millisecond
	maxBackoff    = firstBackoff << MaxFailures
	stableStretch = 30 * time.Second
	// resumeFailures is the number of failures to start after which a conversation is given up.
	resumeFailures = 3
	// unknownReset is the wait after a rate limit that names no reset time.
	unknownReset = time.Minute
)

// Report records a run's events and all that follows from them. It is the one way
// in which a supervisor reports, and repeating an event is harmless.
func (r *Reconciler) Report(ctx context.Context, events []state.Event) error {
	return r.Store.Write(ctx, func(tx *state.Tx) {
		for _, event := range events {
			record(tx, event)
		}
		// Whoever sees a turn end can then also see whether its run will.
		if n := len(events); n > 0 && events[n-1].Kind == state.EventTurnEnd {
			if why := Decide(r.Floor(tx)).Stop[events[n-1].Seat]; why != "" {
				tx.StopRun(events[n-1].Run, why)
			}
		}
	})
}

func record(tx *state.Tx, e state.Event) {
	if !tx.AddEvent(e) {
		return
	}
	followSuccession(tx, e)
	switch e.Kind {
	case state.EventReady:
		run, _ := tx.Run(e.Run)
		tx.RunReady(e.Run, e.Name, e.At)
		tx.KeepSession(run, e.Ref)
	case state.EventPrompt:
		tx.SetDenied(e.Seat, "")
	case state.EventDenied:
		tx.SetDenied(e.Seat, e.Name)
	case state.EventUsage:
		charge(tx, state.Entry{Run: e.Run, Message: e.Message, Model: e.Name, At: e.At, Usage: *e.Usage})
		noticeLimits(tx, e.Seat, e.At)
		enforceCap(tx, e)
	case state.EventQuota:
		recordQuota(tx, e)
	case state.EventTurnEnd:
		recordTurnEnd(tx, e)
		retain(tx, e)
	case state.EventExit:
		recordExit(tx, e)
		retain(tx, e)
	default:
	}
}

// retain keeps the transcripts within their limits as they grow, so that it needs no loop.
func retain(tx *state.Tx, e state.Event) {
	limits := tx.Confirmed().Roster.Org.Transcripts
	tx.Retain(e, e.At.Add(-limits.Keep.Std()), limits.MaxMB*1e6)
}

func recordTurnEnd(tx *state.Tx, e state.Event) {
	run, _ := tx.Run(e.Run)
	turn, _ := tx.Message(e.Message)
	tx.SetTrouble(e.Seat, e.Text)
	if slices.Contains([]state.Outcome{state.OutcomeSkipped, state.OutcomeRateLimited, state.OutcomeSessionLost}, e.Outcome) {
		countTurn(tx, turn, -1)
	}
	noticeLimits(tx, e.Seat, e.At)
	if !holdHost(tx, run, e) {
		// Only a turn that began after the reset shows that the limit is over.
		if wait, ok := tx.HostWaits()[run.Host]; ok && !wait.Until.IsZero() && !ahead(wait.Until, turn.Began, MaxWait) && e.Outcome != state.OutcomeSkipped {
			tx.EndHostWait(run.Host)
		}
	}
	switch e.Outcome {
	case state.OutcomeSessionLost:
		giveUpConversation(tx, run, e.At)
		tx.StopRun(e.Run, state.StopOutdated)
		fallthrough
	case state.OutcomeRateLimited:
		if turn.Attempts < MaxAttempts && turn.Cancel == "" {
			tx.Requeue(turn.ID, e.Text)
			return
		}
		endTurn(tx, turn, state.Failed, e)
	case state.OutcomeLoginExpired, state.OutcomeSpendCap: // The program must start again to get past these.
		tx.StopRun(e.Run, state.StopOutdated)
		endTurn(tx, turn, state.Failed, e)
	case state.OutcomeOK:
		tx.ClearFailures(e.Seat)
		endTurn(tx, turn, state.Done, e)
	case state.OutcomeSkipped:
		endTurn(tx, turn, state.Skipped, e)
	default:
		tx.ClearFailures(e.Seat)
		endTurn(tx, turn, state.Failed, e)
	}
}

// endTurn is the one place where a turn that has started gets its last status.
func endTurn(tx *state.Tx, turn state.Message, status state.Status, e state.Event) {
	tx.EndMessage(turn.ID, status, e.Text, e.At)
}

// giveUpConversation makes the next run start afresh. At the desk, that is a new holder.
func giveUpConversation(tx *state.Tx, run state.Run, now time.Time) {
	if run.Thread != "" {
		tx.KeepSession(run, "")
		return
	}
	tx.EndHolder(run.Seat, "its conversation could not be resumed", now)
}

func recordExit(tx *state.Tx, e state.Event) {
	run, _ := tx.Run(e.Run)
	if !tx.EndRun(e.Run, e.At) {
		return
	}
	held := holdHost(tx, run, e)
	if e.Outcome == state.OutcomeUnfit {
		tx.SetUnfit(e.Seat, e.Text)
	}
	crashed := !held && run.Stop == "" && e.Outcome != state.OutcomeOK && e.Outcome != state.OutcomeUnfit
	if turn, ok := tx.Turns()[e.Seat]; ok && turn.Run == e.Run {
		// Someone is waiting on an ask, and would rather hear than wait for a retry.
		hopeless := crashed && turn.Cause == state.Asked && run.Ready.IsZero() && e.Outcome != state.OutcomeSessionLost
		if turn.Status == state.Running || hopeless {
			tx.SetTrouble(e.Seat, e.Text)
			endTurn(tx, turn, state.Failed, e)
		} else {
			tx.Requeue(turn.ID, "")
		}
	}
	if crashed {
		recordCrash(tx, run, e)
	}
	endTenure(tx, run, e, crashed)
}

func recordCrash(tx *state.Tx, run state.Run, e state.Event) {
	seat, _ := tx.Seat(e.Seat)
	failures := seat.Failures + 1
	if !run.Ready.IsZero() && e.At.Sub(run.Ready) >= stableStretch {
		failures = 1
	}
	var backoff time.Duration
	if failures > 1 {
		backoff = firstBackoff << min(failures-2, MaxFailures)
	}
	tx.SetFailures(e.Seat, failures, e.Text, e.At.Add(backoff))
	if failures == MaxFailures {
		Notify(tx, "", fmt.Sprintf("seat %s is blocked after %d failed runs, the last with: %s", e.Seat, failures, e.Text), e.At)
	}
	unresumable := failures == resumeFailures && run.Ready.IsZero() && e.Outcome == state.OutcomeFailed && tx.Session(run) != ""
	if unresumable || e.Outcome == state.OutcomeSessionLost {
		giveUpConversation(tx, run, e.At)
	}
}
