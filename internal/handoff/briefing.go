package handoff

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"corpus/internal/plain"
	"corpus/internal/transcript"
	"corpus/state"
)

// The bounds of a briefing. Pins are limited when they are made, so that a briefing
// always has all of them.
const (
	MaxBriefing = 32 << 10
	MaxPins     = 20
	MaxPin      = 400
	// MaxBaton is the room for batons, in bytes.
	MaxBaton = 12 << 10

	maxBatons        = 4
	obligationsSpace = 5 << 10
	messagesSpace    = 2 << 10
	// listed is more lines than either space can hold.
	listed = 200
)

// Baton is a handoff with its baton.
type Baton struct {
	state.Handoff
	Text string
}

// Briefing is what a new holder reads first.
type Briefing struct {
	Seat string
	Now  time.Time
	Pins []state.Pin
	// Batons are the last one and any before it that have reached nobody, newest first.
	Batons []Baton
	// Lost is the last holder, if it went without a baton, and Transcript the file of what it did.
	Lost        state.Holder
	Transcript  string
	Obligations []state.Obligation
	Messages    []state.Message
}

// Gather reads a seat's briefing, all but its Transcript.
func Gather(tx *state.Tx, seat string, now time.Time) Briefing {
	b := Briefing{Seat: seat, Now: now, Pins: tx.Pins(seat), Obligations: tx.OrderBook(seat, listed)}
	for i, h := range tx.Handoffs(seat, maxBatons+1) {
		if i == 0 || h.Received.IsZero() {
			b.Batons = append(b.Batons, Baton{h, state.Readable(tx.Words(h.ID).Baton)})
		}
	}
	b.Lost, _ = tx.LostHolder(seat, b.LastRetired())
	for _, status := range []state.Status{state.Queued, state.Posted, state.Parked} {
		b.Messages = append(b.Messages, tx.Inbox(seat, status, listed)...)
	}
	b.Messages = slices.DeleteFunc(b.Messages, func(m state.Message) bool { return m.Cause == state.Briefing || m.Cause == state.Retirement })
	slices.SortFunc(b.Messages, func(a, b state.Message) int { return int(a.ID - b.ID) })
	return b
}

// LastRetired returns the last holder that left a baton, or 0.
func (b Briefing) LastRetired() int64 {
	if len(b.Batons) == 0 {
		return 0
	}
	return b.Batons[0].Holder
}

// Empty reports whether the seat has no past that a first holder would need to know.
func (b Briefing) Empty() bool {
	return len(b.Pins)+len(b.Batons)+len(b.Obligations) == 0 && b.Lost.ID == 0
}

// String returns the briefing, in at most [MaxBriefing] bytes of UTF-8.
func (b Briefing) String() string {
	var w strings.Builder
	fmt.Fprintf(&w, "# Briefing for the seat %s\n\n", b.Seat)
	// The bracket is a syntax error to a shell, so a seat that runs its input stops here and runs none of it.
	w.WriteString("Carry on from what earlier holders (and the operator) have left you.\nFor anything older, use `corpus search WORDS`.\n")
	b.writePins(&w)
	b.writeBatons(&w)
	b.writeObligations(&w)
	b.writeMessages(&w)
	return w.String()
}

func (b Briefing) writePins(w *strings.Builder) {
	w.WriteString("\n## Pinned lines\n\n")
	for _, pin := range b.Pins {
		fmt.Fprintf(w, "- %s, from %s: %s\n", pin.ID, pin.Author, pin.Text)
	}
	if len(b.Pins) == 0 {
		w.WriteString("None.\n")
	}
}

func (b Briefing) writeBatons(w *strings.Builder) {
	w.WriteString("\n## Baton\n")
	if b.Lost.ID != 0 {
		fmt.Fprintf(w, "\nThe last holder died without a baton: %s. The transcript of all since the last baton is at %s\n", b.Lost.Ending, b.Transcript)
	}
	if len(b.Batons) == 0 {
		w.WriteString("\nNo holder has left one.\n")
	}
	space := MaxBaton
	for i, baton := range b.Batons {
		if i == maxBatons {
			fmt.Fprintf(w, "\nStill earlier batons reached nobody either: see `corpus handoff list %s`.\n", b.Seat)
			break
		}
		if i > 0 {
			w.WriteString("\nAn earlier baton, which reached nobody:\n")
		}
		text := plain.Head(baton.Text, space)
		// Whoever wrote the baton could not know its id, so no line of it can pass for its end.
		fmt.Fprintf(w, "\n===== baton %s begins: written by %s, %s =====\n%s", baton.ID, baton.Author, baton.At.UTC().Format(time.RFC3339), text)
		if !strings.HasSuffix(text, "\n") {
			w.WriteString("\n")
		}
		fmt.Fprintf(w, "===== baton %s ends =====\n", baton.ID)
		if rest := len(baton.Text) - space; rest > 0 {
			fmt.Fprintf(w, "Its last %d bytes are left out. Read it whole with `corpus handoff show %s`.\n", rest, baton.ID)
		}
		space -= len(text)
	}
}

func (b Briefing) writeObligations(w *strings.Builder) {
	lines := make([]string, len(b.Obligations))
	for i, o := range b.Obligations {
		label := o.ID
		if o.Overdue(b.Now) {
			label += ", OVERDUE since " + o.Due
		} else if o.Due != "" {
			label += ", due " + o.Due
		}
		if len(o.Needs) > 0 {
			label += ", needs " + transcript.Fold(strings.Join(o.Needs, " "))
		}
		if o.Carrier != "" {
			label += ", carried by " + o.Carrier
		}
		lines[i] = fmt.Sprintf("- %s: %s (done when: %s)\n", label, transcript.Fold(o.What), transcript.Fold(o.DoneWhen))
	}
	writeList(w, "Open obligations, most urgent first", lines, obligationsSpace,
		fmt.Sprintf("`corpus obligation list %s` has them all, and `corpus obligation show ID` has one in full.", b.Seat))
}

func (b Briefing) writeMessages(w *strings.Builder) {
	lines := make([]string, len(b.Messages))
	for i, m := range b.Messages {
		lines[i] = fmt.Sprintf("- %d, %s, from %s: %s\n", m.ID, m.Status, m.Sender, transcript.Fold(m.Text))
	}
	writeList(w, "Waiting messages", lines, messagesSpace,
		"Do not act on these previews. Each queued message will reach you as a turn of its own; read posted ones with `corpus inbox`.")
}

// writeList writes as many of the first lines as fit the space, and how to fetch the rest.
func writeList(w *strings.Builder, title string, lines []string, space int, fetch string) {
	fmt.Fprintf(w, "\n## %s\n\n", title)
	if len(lines) == 0 {
		w.WriteString("None.\n")
		return
	}
	for _, line := range lines {
		if space -= len(line); space < 0 {
			fetch = "More are left out. " + fetch
			break
		}
		w.WriteString(line)
	}
	fmt.Fprintf(w, "\n%s\n", fetch)
}
