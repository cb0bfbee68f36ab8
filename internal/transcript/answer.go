package transcript

import (
	"iter"
	"strings"

	"corpus/state"
)

// MaxAnswer is how much of the end of an answer is kept.
const MaxAnswer = 256 << 10

// Result gathers what a turn's holder says after its work. The zero value is ready for use.
type Result struct {
	// Whole keeps the work too, a line for each step.
	Whole bool
	text  []byte
}

// Take adds the turn's next event.
func (r *Result) Take(e state.Event) {
	switch {
	case e.Kind == state.EventPrompt, e.Kind == state.EventToolCall && e.Agent == "" && !r.Whole:
		r.text = r.text[:0]
	case e.Kind == state.EventText && e.Agent == "":
		r.text = append(r.text, e.Text...)
	case r.Whole && e.Kind != state.EventLog && Line(e) != "":
		r.text = append(r.text, "\n["+Line(e)+"]\n"...)
	}
	if len(r.text) > 2*MaxAnswer {
		r.text = append(r.text[:0], r.text[len(r.text)-MaxAnswer:]...)
	}
}

func (r *Result) String() string {
	return strings.ToValidUTF8(string(r.text[max(0, len(r.text)-MaxAnswer):]), "")
}

// Answer returns the result of a turn that has ended.
func Answer(tx *state.Tx, turn int64) string {
	var result Result
	for event := range Turn(tx, turn, 0) {
		result.Take(event)
	}
	return result.String()
}

// Page is how many events are read at once.
const Page = 256

// Turn yields those of a turn's events that come after an id.
func Turn(tx *state.Tx, turn, after int64) iter.Seq[state.Event] {
	return func(yield func(state.Event) bool) {
		for seen, more := after, true; more; {
			events := tx.TurnEvents(turn, seen, Page)
			more = len(events) == Page
			for _, event := range events {
				if seen = event.ID; !yield(event) {
					return
				}
			}
		}
	}
}
