package state

import (
	"cmp"
	"math"
	"slices"
	"time"
)

// Event is one entry in a run's transcript. Its run and sequence number identify it,
// so that reporting it twice is harmless.
type Event struct {
	// ID orders all events. The store assigns it.
	ID   int64  `json:"id"`
	Run  string `json:"run"`
	Seq  int64  `json:"seq"`
	Seat string `json:"seat"`
	// Message is the turn that the event belongs to, if any.
	Message int64     `json:"turn,omitempty"`
	At      time.Time `json:"at"`
	Kind    EventKind `json:"kind"`
	Detail
}

// Detail is the part of an event that depends on its kind.
type Detail struct {
	// Agent is the subagent that it comes from.
	Agent string `json:"agent,omitempty"`
	// Name is a prompt's sender, a tool or a model.
	Name string `json:"name,omitempty"`
	// Ref is a tool call's id or a session's.
	Ref  string `json:"ref,omitempty"`
	Text string `json:"text,omitempty"`
	// Outcome is how a tool call, a turn or a run ended.
	Outcome Outcome `json:"outcome,omitempty"`
	// Until is when a rate limit or a quota resets.
	Until time.Time `json:"until,omitzero"`
	Usage *Usage    `json:"usage,omitempty"`
	// Share is how full the context or the quota is, from 0 to 1.
	Share float64 `json:"share,omitempty"`
}

// EventKind is a sort of event.
type EventKind string

// The kinds of event.
const (
	EventReady      EventKind = "ready"
	EventPrompt     EventKind = "prompt"
	EventText       EventKind = "text"
	EventThought    EventKind = "thought"
	EventLog        EventKind = "log"
	EventToolCall   EventKind = "tool-call"
	EventToolResult EventKind = "tool-result"
	EventDenied     EventKind = "denied"
	EventUsage      EventKind = "usage"
	EventContext    EventKind = "context"
	EventQuota      EventKind = "quota"
	EventTurnEnd    EventKind = "turn-end"
	EventExit       EventKind = "exit"
)

// Outcome is how something ended.
type Outcome string

// The outcomes.
const (
	OutcomeOK           Outcome = "ok"
	OutcomeFailed       Outcome = "failed"
	OutcomeSkipped      Outcome = "skipped"
	OutcomeInterrupted  Outcome = "interrupted"
	OutcomeRateLimited  Outcome = "rate-limited"
	OutcomeLoginExpired Outcome = "login-expired"
	OutcomeMissing      Outcome = "program-missing"
	OutcomeSessionLost  Outcome = "session-lost"
	OutcomeSpendCap     Outcome = "spend-cap"
	// OutcomeUnfit is a run that was not started, through no fault of its agent.
	OutcomeUnfit Outcome = "unfit"
)

// AddEvent appends an event to its run's transcript. It reports false for a repeat.
func (tx *Tx) AddEvent(e Event) bool {
	tx.topic = Transcripts
	defer func() { tx.topic = Work }()
	return tx.exec(`INSERT INTO events (run, seq, seat, message, at, kind, body) VALUES ($1, $2, $3, $4, $5, $6, $7) ON CONFLICT DO NOTHING`,
		e.Run, e.Seq, e.Seat, e.Message, millis(e.At), e.Kind, encode(tx, e.Detail))
}

// LastSeq returns the sequence number of a run's last event.
func (tx *Tx) LastSeq(run string) int64 {
	seq, _ := first(tx, column[int64], `SELECT COALESCE(MAX(seq), 0) FROM events WHERE run = $1`, run)
	return seq
}

func eventColumns(e *Event) []any {
	return []any{&e.ID, &e.Run, &e.Seq, &e.Seat, &e.Message, instant{&e.At}, &e.Kind, decoded[Detail]{&e.Detail}}
}

const selectEvents = `SELECT id, run, seq, seat, message, at, kind, body FROM events`

// SeatEvents returns the first of a seat's events after the one with the given id.
func (tx *Tx) SeatEvents(seat string, after int64, limit int) []Event {
	return all(tx, eventColumns, selectEvents+` WHERE seat = $1 AND id > $2 ORDER BY id LIMIT $3`, seat, after, limit)
}

// LastSeatEvents returns a seat's latest events, oldest first.
func (tx *Tx) LastSeatEvents(seat string, limit int) []Event {
	events := all(tx, eventColumns, selectEvents+` WHERE seat = $1 ORDER BY id DESC LIMIT $2`, seat, limit)
	slices.Reverse(events)
	return events
}

// Screenful is how much of a transcript a viewer is first shown, in bytes.
const Screenful = 256 << 10

// SeatEventsBefore returns, oldest first, about size bytes of a seat's events up to the
// one before the given id, or with 0 up to the latest.
func (tx *Tx) SeatEventsBefore(seat string, before int64, size int) (events []Event) {
	const page, overhead = 16, 512
	before = cmp.Or(before, math.MaxInt64)
	for size > 0 {
		found := all(tx, eventColumns, selectEvents+` WHERE seat = $1 AND id < $2 ORDER BY id DESC LIMIT $3`, seat, before, page)
		for _, e := range found {
			if size > 0 {
				events, before, size = append(events, e), e.ID, size-len(e.Text)-overhead
			}
		}
		if len(found) < page {
			break
		}
	}
	slices.Reverse(events)
	return events
}

// TurnEvents returns the first of a turn's events after the one with the given id.
func (tx *Tx) TurnEvents(message, after int64, limit int) []Event {
	return all(tx, eventColumns, selectEvents+` WHERE message > 0 AND message = $1 AND id > $2 ORDER BY id LIMIT $3`, message, after, limit)
}

// TurnEventsOf returns a turn's events of one kind.
func (tx *Tx) TurnEventsOf(message int64, kind EventKind) []Event {
	return all(tx, eventColumns, selectEvents+` WHERE message > 0 AND message = $1 AND kind = $2 ORDER BY id`, message, kind)
}
