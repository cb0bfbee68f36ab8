package verb

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"corpus/reconciler"
	"corpus/state"
)

// SendInput is a message.
type SendInput struct {
	To   string `json:"to,omitempty" jsonschema:"a seat's name or \"operator\"; in a room, the members to wake, separated by commas"`
	Text string `json:"text" jsonschema:"the message; put long content in your locker and send its path"`
	Room string `json:"room,omitempty" jsonschema:"a room to say it in; members who are not addressed find it in their inbox"`
}

// Delivery says what became of a message for one recipient.
type Delivery struct {
	ID     int64        `json:"id"`
	To     string       `json:"to"`
	Status state.Status `json:"status"`
	// Held says why the recipient will not see it yet.
	Held string `json:"held,omitempty"`
}

// SendOutput lists a message's deliveries.
type SendOutput struct {
	Messages []Delivery `json:"messages"`
}

// Send queues a message and returns.
func Send() Verb[SendInput, SendOutput] {
	return Verb[SendInput, SendOutput]{
		Name: "send", For: Anyone, run: send,
		Description: "Leave a message for a seat or the operator, or in a room, without waiting for an answer. It starts a turn for the seat addressed.",
	}
}

func send(ctx context.Context, r *reconciler.Reconciler, c Caller, in SendInput) (out SendOutput, err error) {
	err = r.Store.Update(ctx, func(tx *state.Tx) error {
		messages, err := address(tx, c, in)
		if err != nil {
			return err
		}
		f := r.Floor(tx)
		for _, m := range messages {
			m.Cause = state.Sent
			if m, err = post(tx, f, c, m); err != nil {
				return err
			}
			delivery := Delivery{ID: m.ID, To: m.Seat, Status: m.Status}
			switch m.Status {
			case state.Queued:
				delivery.Held = f.Hold(m.Seat).Reason
			case state.Parked:
				delivery.Held = "this chain of turns has reached its limit, and the operator has been told"
			default:
			}
			out.Messages = append(out.Messages, delivery)
		}
		return nil
	})
	if err != nil {
		return SendOutput{}, err
	}
	if err := r.Tend(ctx); err != nil {
		return out, fmt.Errorf("the message is stored, so do not send it again, but: %w", err)
	}
	return out, nil
}

// address returns the copies of a message, one for each recipient.
func address(tx *state.Tx, c Caller, in SendInput) (messages []state.Message, err error) {
	roster := tx.Confirmed().Roster
	if in.Room == "" {
		if in.To == "" {
			return nil, errors.New("say whom the message is for")
		}
		return []state.Message{{Seat: in.To, Text: in.Text}}, checkRoute(roster, c, in.To)
	}
	addressed := strings.Fields(strings.ReplaceAll(in.To, ",", " "))
	members, err := roomMembers(roster, c, in.Room, addressed)
	for _, name := range members {
		m := state.Message{Seat: name, Text: in.Text, Room: in.Room}
		if !slices.Contains(addressed, name) {
			m.Status = state.Posted
		}
		if name != c.Name {
			messages = append(messages, m)
		}
	}
	return messages, err
}

// post stores a message from the caller. The operator's lifts an earlier `corpus down`.
func post(tx *state.Tx, f *reconciler.Floor, c Caller, m state.Message) (state.Message, error) {
	if c.Is != Seats {
		state.Down(f.Machine).Set(tx, false)
	}
	m.Sender, m.Parent, m.Sent = c.Name, c.Turn, f.Now
	return reconciler.Post(tx, m)
}

// inboxPage is the most messages that one call returns.
const inboxPage = 50

// InboxOutput is a page of the caller's messages, oldest first.
type InboxOutput struct {
	Messages []state.Message `json:"messages"`
	// Remaining is the number still unread.
	Remaining int `json:"remaining"`
}

// Inbox reads the caller's waiting messages.
func Inbox() Verb[None, InboxOutput] {
	return Verb[None, InboxOutput]{
		Name: "inbox", For: Anyone, run: inbox,
		Description: "Read the messages that are waiting for you, including what was said in your rooms. A message read here will not start a turn of its own.",
	}
}

func inbox(ctx context.Context, r *reconciler.Reconciler, c Caller, _ None) (out InboxOutput, err error) {
	err = r.Store.Write(ctx, func(tx *state.Tx) {
		// A question, a schedule or a wake needs a turn of its own.
		waiting := slices.DeleteFunc(tx.Inbox(c.Name, state.Queued, inboxPage), func(m state.Message) bool { return m.Cause != state.Sent })
		waiting = append(waiting, tx.Inbox(c.Name, state.Posted, inboxPage)...)
		slices.SortFunc(waiting, func(a, b state.Message) int { return int(a.ID - b.ID) })
		out.Messages = append([]state.Message{}, waiting[:min(len(waiting), inboxPage)]...)
		if c.Is != Editors { // The operator has not read what an editor has.
			for _, m := range out.Messages {
				tx.EndMessage(m.ID, state.Delivered, "", r.Now())
			}
		}
		out.Remaining = tx.CountWaiting(c.Name, state.Queued) + tx.CountWaiting(c.Name, state.Posted)
	})
	return out, err
}
