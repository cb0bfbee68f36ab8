package tui

import (
	"slices"
	"strings"
	"unicode"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"
)

// line is one line being typed. The usual widget for this searches PATH for a
// clipboard as it loads, which every corpus command would pay for.
type line struct{ before, after []rune }

func (l line) String() string { return string(l.before) + string(l.after) }

func (l line) insert(text string) line {
	typed := strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text)
	kept := slices.DeleteFunc([]rune(typed), func(r rune) bool { return unicode.IsControl(r) && r != '\n' && r != '\t' })
	return line{slices.Concat(l.before, kept), l.after}
}

func (l line) press(key tea.KeyPressMsg) line {
	all, at := slices.Concat(l.before, l.after), len(l.before)
	back, forward := max(0, at-1), min(len(all), at+1)
	word := len([]rune(strings.TrimRightFunc(strings.TrimRightFunc(string(l.before), unicode.IsSpace), func(r rune) bool { return !unicode.IsSpace(r) })))
	// Each key keeps all[:from] before the cursor and all[to:] after it.
	kept, ok := map[string][2]int{
		"left": {back, back}, "right": {forward, forward}, "home": {0, 0}, "ctrl+a": {0, 0}, "end": {len(all), len(all)}, "ctrl+e": {len(all), len(all)},
		"backspace": {back, at}, "ctrl+h": {back, at}, "delete": {at, forward}, "ctrl+u": {0, at}, "ctrl+k": {at, len(all)}, "ctrl+w": {word, at},
	}[key.String()]
	if !ok {
		return l.insert(key.Text)
	}
	return line{all[:kept[0]], all[kept[1]:]}
}

// view returns the part of the line around the cursor that fits, and the cursor's column.
func (l line) view(width int) (string, int) {
	flat := strings.NewReplacer("\n", "↵", "\t", " ")
	before := "> " + flat.Replace(string(l.before))
	before = ansi.TruncateLeft(before, max(0, ansi.StringWidth(before)-width+1), "")
	return ansi.Truncate(before+flat.Replace(string(l.after)), width, ""), ansi.StringWidth(before)
}
