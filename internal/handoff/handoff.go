// Package handoff puts into words what passes from one holder of a seat to the next:
// the briefing, and what a baton has dropped.
package handoff

import (
	"fmt"
	"path"
	"strings"
	"unicode"

	"corpus/internal/transcript"
	"corpus/state"
)

// Files returns where in a locker a handoff's baton and roll are kept.
func Files(h state.Handoff) (baton, roll string) {
	stem := path.Join("handoffs", h.At.UTC().Format("2006-01-02T150405Z")+"-"+h.ID)
	return stem + "-baton.md", stem + "-roll.md"
}

// IDOf returns the id in a path that ends in one of [Files], and otherwise something that is no id.
func IDOf(file string) string {
	_, name, _ := strings.Cut(file, "/handoffs/")
	_, name, _ = strings.Cut(name, "Z-")
	return strings.TrimSuffix(strings.TrimSuffix(name, "-baton.md"), "-roll.md")
}

// maxDropped is the most dropped lines that are reported.
const maxDropped = 20

// Dropped returns the lines of the previous baton that mention something which the
// next text does not: a line that has lost an id, a path or a flag, or most of its
// words. Rewording, reordering and line endings count for nothing.
func Dropped(previous, next string) (dropped []string) {
	kept := map[string]bool{}
	for _, word := range words(next) {
		kept[word] = true
	}
	total := 0
	for line := range strings.Lines(previous) {
		if !lost(words(line), kept) {
			continue
		}
		if total++; total <= maxDropped {
			dropped = append(dropped, transcript.Fold(line))
		}
	}
	if total > maxDropped {
		dropped = append(dropped, fmt.Sprintf("… and %d more lines", total-maxDropped))
	}
	return dropped
}

// joiners hold an id, a path or a flag together as one word.
const joiners = "-_./#"

func words(text string) (found []string) {
	const short = 3
	for word := range strings.FieldsFuncSeq(strings.ToLower(text), func(r rune) bool { return !alphanumeric(r) && !strings.ContainsRune(joiners, r) }) {
		if word = strings.TrimRight(word, joiners); len(word) >= short {
			found = append(found, word)
		}
	}
	return found
}

func alphanumeric(r rune) bool { return unicode.IsLetter(r) || unicode.IsNumber(r) }

func lost(words []string, kept map[string]bool) bool {
	missing := 0
	for _, word := range words {
		if kept[word] {
			continue
		}
		if missing++; strings.ContainsAny(word, joiners+"0123456789") {
			return true
		}
	}
	return 2*missing > len(words)
}
