package state

import (
	"slices"
	"strings"
	"unicode"
)

// DocKind is a sort of thing that can be searched.
type DocKind string

// The kinds of document.
const (
	DocFinding    DocKind = "finding"
	DocObligation DocKind = "obligation"
	DocBaton      DocKind = "baton"
	DocRoll       DocKind = "roll"
	DocLocker     DocKind = "locker"
)

// MaxIndexed is how much of the start of one document is searched.
const MaxIndexed = 1 << 20

// Document is something that can be searched.
type Document struct {
	Kind DocKind
	// Ref is an id, or a locker file's path.
	Ref string
	// Stamp stands for a file's content.
	Stamp string
	Text  string
}

// Index makes a document searchable, in place of an earlier one of its kind and ref.
func (tx *Tx) Index(d Document) {
	tx.Unindex(d.Kind, d.Ref)
	id := tx.insert(`INSERT INTO documents (kind, ref, stamp) VALUES ($1, $2, $3) RETURNING id`, d.Kind, d.Ref, d.Stamp)
	text := strings.ToValidUTF8(strings.ReplaceAll(d.Text[:min(len(d.Text), MaxIndexed)], "\x00", " "), " ")
	tx.exec(`INSERT INTO document_words (rowid, kind, text) VALUES ($1, $2, $3)`, id, d.Kind, spaced(text))
}

// Unindex forgets a document.
func (tx *Tx) Unindex(kind DocKind, ref string) {
	if id, found := first(tx, column[int64], `DELETE FROM documents WHERE kind = $1 AND ref = $2 RETURNING id`, kind, ref); found {
		tx.exec(`DELETE FROM document_words WHERE rowid = $1`, id)
	}
}

// Stamps returns the stamps of the documents of one kind, by ref.
func (tx *Tx) Stamps(kind DocKind) map[string]string {
	stamps := map[string]string{}
	for _, d := range all(tx, func(d *Document) []any { return []any{&d.Ref, &d.Stamp} }, `SELECT ref, stamp FROM documents WHERE kind = $1`, kind) {
		stamps[d.Ref] = d.Stamp
	}
	return stamps
}

// ranked is the number of newest matches among which the best are chosen. Ranking
// every match of a common word would take as long as the history is.
const ranked = 2000

// Search returns the documents of a kind, or of any if it is "", that have every one
// of the phrases, best first. The Text of each is an excerpt. A phrase is never syntax,
// except that a last * matches any ending.
func (tx *Tx) Search(phrases []string, kind DocKind, limit int) []Document {
	phrases = slices.DeleteFunc(slices.Clone(phrases), func(phrase string) bool { return strings.TrimFunc(phrase, notWord) == "" })
	if len(phrases) == 0 {
		return nil
	}
	for i, phrase := range phrases {
		phrases[i] = spaced(phrase)
	}
	found := tx.store.dialect.search(tx, phrases, kind, limit)
	for i := range found {
		found[i].Text = strings.ReplaceAll(found[i].Text, spacer, "")
	}
	return found
}

// spacer parts words for the index, and is taken out of excerpts.
const spacer = "\x1f"

// spaced makes a word of each Chinese or Japanese character. Those are written with no
// spaces, so a word can only be found as a phrase of them. It also sets apart punctuation
// beyond ASCII, which PostgreSQL may take for letters.
func spaced(text string) string {
	var b strings.Builder
	b.Grow(len(text))
	for _, r := range text {
		if r > unicode.MaxASCII && unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.P, unicode.S, unicode.Z) {
			b.WriteString(spacer + string(r) + spacer)
		} else {
			b.WriteRune(r)
		}
	}
	return b.String()
}

func notWord(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsNumber(r) }

func excerptColumns(d *Document) []any { return []any{&d.Kind, &d.Ref, &d.Text} }
