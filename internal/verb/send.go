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

// Note tells the sender why the message waits, or is "" if it does not.
func (o SendOutput) Note() string {
	if len(o.Messages) == 0 || o.Messages[0].Held == "" {
		return ""
	}
	return "Your message waits, because " + o.Messages[0].Held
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
