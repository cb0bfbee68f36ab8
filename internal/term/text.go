// Package term writes to a terminal, or to what stands in for one.
package term

import (
	"fmt"
	"strings"
	"unicode"
)

// harmful reports whether a terminal would act on a character rather than show it.
func harmful(r rune) bool {
	return unicode.IsControl(r) && r != '\n' && r != '\t' || r >= '\u202a' && r <= '\u202e' || r >= '\u2066' && r <= '\u2069'
}

func escape(text string, which func(rune) bool, as func(rune) string) string {
	if !strings.ContainsFunc(text, which) {
		return text
	}
	var b strings.Builder
	for _, r := range text {
		if which(r) {
			b.WriteString(as(r))
		} else {
			b.WriteRune(r)
		}
	}
	return b.String()
}

// Safe returns text with every control character but newline and tab spelt out, so
// that no one's words can move the cursor or hide what is on the screen.
func Safe(text string) string {
	text = strings.ReplaceAll(strings.ToValidUTF8(text, "\uFFFD"), "\r\n", "\n")
	return Spell(text, harmful)
}

// Spell returns text with some of its characters written as Go's escapes.
func Spell(text string, which func(rune) bool) string {
	return escape(text, which, func(r rune) string { return strings.Trim(fmt.Sprintf("%+q", r), "'") })
}
