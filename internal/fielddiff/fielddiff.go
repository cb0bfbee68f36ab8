// Package fielddiff puts an action's changes into words, for the terminal and the page alike.
package fielddiff

import (
	"bytes"
	"cmp"
	"encoding/json"
	"slices"
	"strconv"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"corpus/internal/term"
	"corpus/reconciler"
	"corpus/spec"
	"corpus/state"
)

// Field is one changed field. It has a Value, or Lines if it is text of several lines.
type Field struct {
	Effect reconciler.Effect
	Name   string
	Value  string
	// Lines are a unified diff without its header.
	Lines []string
}

// Describe returns how each change reads.
func Describe(changes []state.Change) []Field {
	fields := make([]Field, len(changes))
	for i, change := range changes {
		f := Field{Effect: reconciler.Changes, Name: cmp.Or(strings.ReplaceAll(change.Field, "\n", `\n`), "value")}
		var before, after string
		_, _ = json.Unmarshal(change.Before, &before), json.Unmarshal(change.After, &after) // Other values stay empty.
		switch {
		case change.Before == nil:
			f.Effect, f.Value = reconciler.Adds, literal(change.After)
		case change.After == nil:
			f.Effect, f.Value = reconciler.Removes, literal(change.Before)
		default:
			f.Value = literal(change.Before) + " -> " + literal(change.After)
		}
		if strings.Contains(before+after, "\n") {
			if f.Value, f.Lines = "", unified(before, after); len(f.Lines) == 0 {
				f.Value = "only its last newline differs"
			}
		}
		f.Name, f.Value = reveal(f.Name), reveal(f.Value)
		fields[i] = f
	}
	return fields
}

// reveal spells out what cannot be seen, since a confirmation covers only what was shown.
func reveal(text string) string { return term.Spell(text, spec.Invisible) }

// literal returns a JSON value as an operator would type it.
func literal(value json.RawMessage) string {
	var list []json.RawMessage
	var text string
	switch {
	case bytes.HasPrefix(value, []byte("[")) && json.Unmarshal(value, &list) == nil:
		items := make([]string, len(list))
		for i, item := range list {
			items[i] = literal(item)
		}
		return "[" + strings.Join(items, ", ") + "]"
	case bytes.HasPrefix(value, []byte(`"`)) && json.Unmarshal(value, &text) == nil:
		return strconv.Quote(text)
	}
	return string(value)
}

func unified(before, after string) []string {
	whole := func(text string) string {
		if text == "" || strings.HasSuffix(text, "\n") {
			return text
		}
		return text + "\n"
	}
	const headerLines = 2
	lines := slices.Collect(strings.Lines(reveal(udiff.Unified("", "", whole(before), whole(after)))))
	return lines[min(headerLines, len(lines)):]
}
