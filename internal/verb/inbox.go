package verb

import (
	"context"
	"slices"

	"corpus/reconciler"
	"corpus/state"
)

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
