package reconciler

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"time"
	"unicode/utf8"

	"corpus/internal/plain"
	"corpus/spec"
	"corpus/state"
)

// The limits on messages.
const (
	MaxMessageSize = 64 << 10
	// MaxQueued is the most messages that may wait for one seat.
	MaxQueued = 10_000
	// MaxDepth and MaxChain limit the turns that one outside cause can lead to: one
	// after another, and in all. Past either, messages are parked.
	MaxDepth = 32
	MaxChain = 200
)

// Post stores a message and returns it with its id and status. Every message goes
// through here. The id is 0 if the message's Once key is taken. Tend afterwards.
func Post(tx *state.Tx, m state.Message) (state.Message, error) {
	if err := checkText(m.Text); err != nil {
		return m, err
	}
	if m.Status = cmp.Or(m.Status, state.Queued); m.Seat == spec.Operator {
		m.Status = state.Posted
	}
	if parent, ok := tx.Message(m.Parent); ok {
		m.Root, m.Depth = cmp.Or(parent.Root, parent.ID), parent.Depth+1
		if m.Status == state.Queued && (m.Depth >= MaxDepth || tx.ChainLength(m.Root) >= MaxChain) {
			m.Status = state.Parked
			Notify(tx, fmt.Sprint("parked:", m.Root), fmt.Sprintf(
				"a chain of turns that agents caused has reached its limit, so a message for %s is parked; `corpus resume %[1]s` delivers it", m.Seat), m.Sent)
		}
	}
	if m.Sender != spec.System && tx.CountWaiting(m.Seat, m.Status) >= MaxQueued {
		return m, fmt.Errorf("%s has %d messages waiting, which is the limit: try again later", m.Seat, MaxQueued)
	}
	m.ID = tx.AddMessage(m)
	return m, nil
}

func checkText(text string) error {
	switch {
	case strings.TrimSpace(text) == "":
		return errors.New("the message is empty")
	case len(text) > MaxMessageSize:
		return fmt.Errorf("the message is over the limit of %d KiB: write it to a file in a locker and send the path", MaxMessageSize>>10)
	case !utf8.ValidString(text) || strings.ContainsRune(text, 0):
		return errors.New("the message is not UTF-8 text: write it to a file in a locker and send the path")
	}
	return nil
}

// Notify leaves a notice in the operator's inbox; only one for each key that is not empty.
func Notify(tx *state.Tx, key, text string, now time.Time) {
	tx.AddMessage(state.Message{Seat: spec.Operator, Sender: spec.System, Cause: state.Notice, Once: key, Text: text, Status: state.Posted, Sent: now})
}

// Retract takes out of the operator's inbox the unread notices that begin with a text.
func Retract(tx *state.Tx, beginning string, now time.Time) {
	tx.WithdrawNotices(spec.Operator, spec.System, beginning, now)
}

// Inform leaves a seat a notice that starts no turn.
func Inform(tx *state.Tx, seat, text string, now time.Time) {
	tx.AddMessage(state.Message{Seat: seat, Sender: spec.System, Cause: state.Notice, Text: text, Status: state.Posted, Sent: now})
}

// Marked returns a message as a model reads it. The first line names the sender, so
// the text can never run as a slash command. A seat's text is quoted, so it cannot
// pass for a further message from someone else.
func Marked(m state.Message) string {
	switch m.Sender {
	case spec.Operator:
		return "Message from the operator:\n\n" + m.Text
	case spec.System:
		return "Message from corpus:\n\n" + m.Text
	}
	reply := "Your answer is not sent back: use the send tool if it needs one."
	if m.Cause == state.Asked {
		reply = "It is waiting for your answer."
	}
	if m.Room != "" {
		reply = fmt.Sprintf("It was said in the room %s. %s", m.Room, reply)
	}
	return fmt.Sprintf("Message from the seat %s. %s\n\n%s", m.Sender, reply, Quote(m.Text))
}

// Quote sets someone's text apart from corpus's own.
func Quote(text string) string {
	return "> " + strings.NewReplacer("\r\n", "\n> ", "\n", "\n> ", "\r", "\n> ").Replace(strings.TrimRight(text, "\r\n"))
}

// Clip returns text that can be posted, cutting it short if it must.
func Clip(text string) string {
	const cut = "\n[The rest is over the limit for a message.]\n"
	if text = plain.Text(text); len(text) > MaxMessageSize {
		return plain.Head(text, MaxMessageSize-len(cut)) + cut
	}
	return text
}

// FindSeat returns an error that says what to do unless the seat is confirmed.
func FindSeat(roster spec.Roster, name string) error {
	if _, ok := roster.Seats[name]; ok {
		return nil
	}
	if len(roster.Seats) == 0 {
		return fmt.Errorf("there is no seat %q, or any other yet: run `corpus apply`", name)
	}
	return fmt.Errorf("there is no confirmed seat %q (%s)", name, spec.Suggest(name, spec.Names(roster.Seats)))
}
