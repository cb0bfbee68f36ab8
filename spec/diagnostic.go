package spec

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/agext/levenshtein"
)

// Diagnostic is one mistake in the declarations, or one warning about them.
type Diagnostic struct {
	File    string `json:"file,omitempty"`
	Line    int    `json:"line,omitempty"`
	Column  int    `json:"column,omitempty"`
	Path    Path   `json:"path,omitempty"`
	Message string `json:"message"`
	Remedy  string `json:"remedy,omitempty"`
	Warning bool   `json:"warning,omitempty"`
}

// String renders the diagnostic on one line.
func (d Diagnostic) String() string {
	var b strings.Builder
	switch {
	case d.Line > 0:
		fmt.Fprintf(&b, "%s:%d:%d: ", d.File, d.Line, d.Column)
	case d.File != "":
		b.WriteString(d.File + ": ")
	}
	if d.Warning {
		b.WriteString("warning: ")
	}
	if subject := d.Path.subject(); subject != "" {
		b.WriteString(subject + ": ")
	}
	b.WriteString(d.Message)
	if d.Remedy != "" {
		b.WriteString(" (" + d.Remedy + ")")
	}
	return b.String()
}

// Diagnostics is a list of diagnostics, and the error of a roster that does not load.
type Diagnostics []Diagnostic

// Error returns one line for each diagnostic.
func (ds Diagnostics) Error() string {
	lines := make([]string, len(ds))
	for i, d := range ds {
		lines[i] = d.String()
	}
	return strings.Join(lines, "\n")
}

// Failed reports whether any diagnostic is more than a warning.
func (ds Diagnostics) Failed() bool {
	return slices.ContainsFunc(ds, func(d Diagnostic) bool { return !d.Warning })
}

func (ds *Diagnostics) add(at Path, message, remedy string) {
	*ds = append(*ds, Diagnostic{Path: slices.Clone(at), Message: message, Remedy: remedy})
}

// sorted returns the diagnostics in the order of the source, without repeats.
func (ds Diagnostics) sorted() Diagnostics {
	slices.SortStableFunc(ds, func(a, b Diagnostic) int {
		return cmp.Or(cmp.Compare(a.File, b.File), a.Line-b.Line, a.Column-b.Column,
			slices.Compare(a.Path, b.Path), cmp.Compare(a.Message, b.Message))
	})
	return slices.CompactFunc(ds, func(a, b Diagnostic) bool { return a.String() == b.String() })
}

// Path leads from the root of a roster to a value, by field names and list indexes.
type Path []string

// to returns the path of a value below p.
func (p Path) to(steps ...string) Path { return slices.Concat(p, steps) }

// within reports whether p is outer or lies below it.
func (p Path) within(outer Path) bool {
	return len(p) >= len(outer) && slices.Equal(p[:len(outer)], outer)
}

// named reports whether p is within a member of a collection, such as one seat.
func (p Path) named() bool { return len(p) >= 2 && strings.HasSuffix(p[0], "s") && p[0] != "links" }

// subject names the declaration that p is within, as in `seat "scribe"`.
func (p Path) subject() string {
	switch {
	case p.named():
		return fmt.Sprintf("%s %q", strings.TrimSuffix(p[0], "s"), p[1])
	case len(p) > 1 && p[0] == "org":
		return "org"
	}
	return ""
}

// field names what p points at, relative to its subject.
func (p Path) field() string {
	switch {
	case len(p) > 2 && p.named():
		return strings.Join(p[2:], ".")
	case len(p) > 1 && p[0] == "org":
		return strings.Join(p[1:], ".")
	}
	return strings.Join(p, ".")
}

// maxListed is the most choices that a remedy spells out.
const maxListed = 12

// Suggest returns a remedy for a word that is not among the choices: the nearest
// one if it looks like a misspelling, or else the choices, if they are few.
func Suggest(word string, choices []string) string {
	switch best := nearest(word, choices); {
	case best != "":
		return fmt.Sprintf("did you mean %q?", best)
	case len(choices) == 0:
		return "none is declared"
	case len(choices) > maxListed:
		return "check the spelling"
	}
	return "choose from " + strings.Join(choices, ", ")
}

// nearest returns the choice that word is most likely a misspelling of, or "".
func nearest(word string, choices []string) string {
	best, least := "", min(3, len(word)/4+1)+1
	if len(word) >= 4 {
		least = max(least, 3) // Two swapped letters are two edits.
	}
	for _, choice := range choices {
		if len(word) > len(choice)+least {
			continue
		}
		if d := levenshtein.Distance(strings.ToLower(word), strings.ToLower(choice), nil); d < least {
			best, least = choice, d
		}
	}
	return best
}
