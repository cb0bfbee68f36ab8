package transcript

import (
	"fmt"
	"time"

	"corpus/state"
)

// File returns events as a text to be read later. Unlike a [Line], a tool's call and
// result keep enough to be of use.
func File(events []state.Event) (text []byte) {
	const maxTool = 4 << 10
	for _, e := range events {
		if line := Line(e); line != "" {
			text = fmt.Appendf(text, "\n[%s] %s\n", e.At.UTC().Format(time.RFC3339), line)
		}
		switch e.Kind {
		case state.EventPrompt:
			text = fmt.Appendf(text, "%s\n\n[answer]\n", e.Text)
		case state.EventText, state.EventLog:
			text = append(text, e.Text...)
		case state.EventToolCall, state.EventToolResult:
			text = fmt.Appendf(text, "%.*s\n", maxTool, e.Text)
		default:
		}
	}
	return text
}
