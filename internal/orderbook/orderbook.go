// Package orderbook holds the rules of obligations: what may be owed, how it closes,
// what can go wrong with it, and how a seat's open ones read.
package orderbook

import (
	"fmt"
	"strings"

	"corpus/internal/plain"
	"corpus/state"
)

// MaxRendered is the most obligations that a rendered order book shows.
const MaxRendered = 200

// Render returns a seat's order book for people who read the repository. It does not
// depend on the time, so the file changes only when the book does.
func Render(tx *state.Tx, seat string) []byte {
	book := tx.OrderBook(seat, MaxRendered+1)
	b := fmt.Appendf(nil, "# Order book of %s\n\nWhat this seat owes, most urgent first. corpus renders this file, and will overwrite any edit.\n", seat)
	for _, o := range book[:min(len(book), MaxRendered)] {
		b = fmt.Appendf(b, "\n## %s\n\n", o.ID)
		for _, fact := range Facts(o) {
			b = fmt.Appendf(b, "- %s: %s\n", fact.Name, literal(fact.Value))
		}
	}
	if len(book) == 0 {
		b = append(b, "\nNothing is open.\n"...)
	} else if len(book) > MaxRendered {
		b = fmt.Appendf(b, "\nMore are open: see `corpus obligation list %s --limit 0`.\n", seat)
	}
	return b
}

// literal keeps text on its line of Markdown, and from becoming a tag, a link or an image.
func literal(text string) string {
	text = plain.Line(text)
	if strings.ContainsAny(text, `<[\`) {
		return strings.NewReplacer(`\`, `\\`, "<", `\<`, "[", `\[`).Replace(text)
	}
	return text
}

// Fact is one labelled thing to say of an obligation.
type Fact struct{ Name, Value string }

// Facts returns what there is to say of an obligation, besides its id, seat and status.
func Facts(o state.Obligation) (facts []Fact) {
	for _, fact := range []Fact{
		{"What", o.What}, {"Done when", o.DoneWhen}, {"Due", o.Due}, {"Needs", strings.Join(o.Needs, ", ")}, {"Carrier", o.Carrier},
		{"Asked by", o.Asker}, {"Cancellation proposed", o.Proposal}, {"Closed by", o.Closer}, {"Evidence", o.Evidence},
	} {
		if fact.Value != "" {
			facts = append(facts, fact)
		}
	}
	return facts
}
