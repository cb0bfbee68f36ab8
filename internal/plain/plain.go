// Package plain makes anyone's bytes into text that a store, a prompt or a variable can hold.
package plain

import "strings"

// Text replaces each NUL, and whatever is not UTF-8, with U+FFFD.
func Text(text string) string {
	const replacement = "\uFFFD"
	return strings.ToValidUTF8(strings.ReplaceAll(text, "\x00", replacement), replacement)
}

// Head returns as much of the start of a text as fits in a number of bytes.
func Head(text string, size int) string { return strings.ToValidUTF8(text[:min(len(text), size)], "") }
