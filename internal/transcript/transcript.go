// Package transcript puts a run's events into words.
package transcript

import (
	"cmp"
	"fmt"
	"strings"

	"corpus/internal/plain"
	"corpus/state"
)

const maxLine = 160

// Line returns an event folded to one line. It returns "" for the agent's own words,
// which are shown whole, and for events that are not worth a line.
func Line(e state.Event) string {
	line := describe(e)
	if line != "" && e.Agent != "" {
		line = e.Agent + ": " + line
	}
	return line
}

func describe(e state.Event) string {
	switch e.Kind {
	case state.EventReady:
		if e.Message != 0 { // A turn has shown which model really answers.
			return strings.TrimSpace("the model is " + cmp.Or(e.Name, "not named"))
		}
		return strings.TrimSpace("run " + e.Run + " is ready " + e.Name)
	case state.EventPrompt:
		return fmt.Sprintf("turn %d, from %s", e.Message, e.Name)
	case state.EventToolCall:
		return Fold(e.Name + " " + e.Text)
	case state.EventToolResult:
		if e.Outcome == state.OutcomeFailed {
			return Fold("tool failed: " + e.Text)
		}
	case state.EventDenied:
		return Fold("denied: " + e.Name + " " + e.Text)
	case state.EventUsage:
		if e.Usage.USD != nil {
			return fmt.Sprintf("used %d tokens, $%.4f", e.Usage.Tokens(), *e.Usage.USD)
		}
		return fmt.Sprintf("used %d tokens", e.Usage.Tokens())
	case state.EventTurnEnd:
		return ending("turn", e)
	case state.EventExit:
		return ending("run", e)
	default:
	}
	return ""
}

func ending(what string, e state.Event) string {
	line := fmt.Sprintf("%s ended: %s", what, e.Outcome)
	if e.Text != "" {
		line += " (" + plain.Line(e.Text) + ")"
	}
	return line
}

// Fold returns text on one line, cut short if it is long.
func Fold(text string) string { return plain.Abridge(text[:min(len(text), 8*maxLine)], maxLine) }
