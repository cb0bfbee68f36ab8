// Package plain makes anyone's bytes into text that a store, a prompt, a variable or a line can hold.
package plain

import (
	"fmt"
	"strings"
)

// Text replaces each NUL, and whatever is not UTF-8, with U+FFFD.
func Text(text string) string {
	const replacement = "\uFFFD"
	return strings.ToValidUTF8(strings.ReplaceAll(text, "\x00", replacement), replacement)
}

// Head returns as much of the start of a text as fits in a number of bytes.
func Head(text string, size int) string { return strings.ToValidUTF8(text[:min(len(text), size)], "") }

// Trim removes the space around a text, and the byte order mark that an editor may have put first.
func Trim(text string) string { return strings.TrimSpace(strings.TrimPrefix(text, "\uFEFF")) }

// Line puts a text on one line, with one space between its words.
func Line(text string) string { return strings.Join(strings.Fields(text), " ") }

// Abridge is [Line] in at most a number of characters. One that is cut short ends in an ellipsis.
func Abridge(text string, width int) string {
	line := []rune(Line(text))
	if len(line) > width {
		return string(line[:width-1]) + "…"
	}
	return string(line)
}

// Few lists the first few items, and counts the rest.
func Few(items []string, few int) string {
	if len(items) > few {
		return fmt.Sprintf("%s and %d more", strings.Join(items[:few], ", "), len(items)-few)
	}
	return strings.Join(items, ", ")
}
