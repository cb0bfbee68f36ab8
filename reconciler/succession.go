package reconciler

import (
	"fmt"
	"time"

	"corpus/spec"
	"corpus/state"
)

// A succession is four commits, each of which can be the last before a crash:
//
//  1. depart stores the baton and queues the briefing. The old run gets no further turn.
//  2. endTenure ends the holder, when every process of its run has been seen to end.
//  3. seatHolder seats the successor, and firstTurn gives it the briefing before all else.
//  4. followSuccession writes the receipt, when the successor is seen to have read it.

// StopRetired ends the run of a holder that has retired.
const StopRetired state.Stop = "its holder has retired"

// nearlyFull is the share of its context at which a holder is asked to retire. Agent
// programs begin to summarise a conversation by themselves soon after.
const nearlyFull = 0.7

func depart(tx *state.Tx, h state.Handoff, emptyChair bool) {
	tx.SetDeparture(state.Departure{Seat: h.Seat, EmptyChair: emptyChair})
	if turn := tx.Turns()[h.Seat]; turn.Status == state.Assigned {
		tx.Requeue(turn.ID, "")
	}
	withdrawSuccession(tx, h.Seat, h.At)
	if _, live := tx.LiveRuns()[h.Seat]; !live {
		tx.EndHolder(h.Seat, "it retired", h.At)
	}
	if !emptyChair {
		queueBriefing(tx, h, h.At, h.At)
	}
}

// withdrawSuccession withdraws what was meant for one particular holder of a seat.
func withdrawSuccession(tx *state.Tx, seat string, now time.Time) {
	tx.WithdrawQueued(seat, state.Briefing, now)
	tx.WithdrawQueued(seat, state.Retirement, now)
}

// queueBriefing queues a briefing turn, unless too many have been tried since a time.
// It continues the chain of the turn that retired, so holders that only ever retire are parked.
func queueBriefing(tx *state.Tx, last state.Handoff, since, now time.Time) {
	if next, _ := tx.FirstInLine(last.Seat); next.Cause != state.Briefing && tx.CountBriefings(last.Seat, since) < MaxAttempts {
		// Post refuses neither this sender nor this text.
		_, _ = Post(tx, state.Message{Seat: last.Seat, Sender: spec.System, Cause: state.Briefing, Text: "The briefing.", Parent: last.Turn, Sent: now})
	}
}

// leaving reports whether a seat's holder has retired, so that any run it has is the old one.
func (f *Floor) leaving(name string) bool {
	_, departing := f.Departures[name]
	return departing
}

// seatHolder returns the holder that a new run continues, seating one if the seat is vacant.
func seatHolder(tx *state.Tx, f *Floor, name string) int64 {
	if holder, held := tx.CurrentHolder(name); held {
		return holder.ID
	}
	tx.EndDeparture(name)
	return tx.AddHolder(name, f.Roster.Seats[name].Host, f.Now)
}

// firstTurn returns the message that gets the turn slot which the head of a seat's
// queue has won: a briefing or a request to retire if one is due, and otherwise the head.
func firstTurn(tx *state.Tx, run state.Run, head state.Message, now time.Time) state.Message {
	if run.Thread != "" {
		return head
	}
	if last, inherits := tx.LastHandoff(run.Seat); inherits {
		if offered, _ := tx.Briefed(run.Holder); !offered {
			queueBriefing(tx, last, latest(last.At, head.Sent), now)
		}
	}
	next, _ := tx.FirstInLine(run.Seat)
	if next.ID == 0 {
		return head
	}
	return next
}

// followSuccession draws from an event what it means for the seat's holder.
func followSuccession(tx *state.Tx, e state.Event) {
	switch {
	case e.Kind == state.EventToolCall, e.Kind == state.EventUsage && e.Usage.Output > 0, e.Kind == state.EventTurnEnd && e.Outcome == state.OutcomeOK:
		tx.ReceiveBriefing(e)
	case e.Kind == state.EventTurnEnd && e.Outcome == state.OutcomeInterrupted:
		tx.WithdrawOffer(e.Message)
	case e.Kind == state.EventContext && e.Agent == "" && e.Share >= nearlyFull:
		run, _ := tx.Run(e.Run)
		if _, leaving := tx.Departures()[e.Seat]; run.Thread == "" && !leaving && !tx.HasOpen(e.Seat, state.Retirement) {
			// Post refuses neither this sender nor this text.
			_, _ = Post(tx, state.Message{
				Seat: e.Seat, Sender: spec.System, Cause: state.Retirement, Once: fmt.Sprint("retire:", run.Holder), Parent: e.Message, Sent: e.At,
				Text: fmt.Sprintf("Your context is %.0f%% full, so it is time to retire.%s", 100*e.Share, howToRetire),
			})
		}
	}
}

// endTenure ends the holder of a run that has ended, if it retired or its conversation
// has gone with its process, and sends a baton again that the run's crash has lost.
func endTenure(tx *state.Tx, run state.Run, e state.Event, crashed bool) {
	if departure, retired := tx.Departures()[run.Seat]; retired {
		tx.EndHolder(run.Seat, "it retired", e.At)
		withdrawSuccession(tx, run.Seat, e.At) // A turn that was rate limited has gone back to the queue.
		if last, _ := tx.LastHandoff(run.Seat); !departure.EmptyChair {
			queueBriefing(tx, last, last.At, e.At)
		}
		return
	}
	if run.Thread != "" {
		return
	}
	offered, _ := tx.Briefed(run.Holder)
	resident := tx.Confirmed().Roster.Seats[run.Seat].Residency == spec.Resident
	if resident && tx.Session(run) == "" && (offered || tx.Prompted(run.ID)) {
		tx.EndHolder(run.Seat, "its process ended, and its host cannot resume a conversation", e.At)
	}
	if last, inherits := tx.LastHandoff(run.Seat); inherits && last.Received.IsZero() && crashed {
		queueBriefing(tx, last, last.At, e.At)
	}
}
