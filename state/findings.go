package state

import (
	"strings"
	"time"
)

// Finding is an observation. It never changes, but a later one can correct it.
type Finding struct {
	ID     string `json:"id"`
	Author string `json:"author"`
	Text   string `json:"text"`
	// About lists what it concerns: ids, seats or paths.
	About    []string  `json:"about,omitempty"`
	Corrects string    `json:"corrects,omitempty"`
	At       time.Time `json:"at"`
	// Corrections are the findings that correct this one or its corrections, oldest
	// first. Every method that returns a finding fills them in.
	Corrections []Correction `json:"corrections,omitempty"`
}

// Correction is a finding as it is shown beside one that it corrects.
type Correction struct {
	ID     string    `json:"id"`
	Author string    `json:"author"`
	Text   string    `json:"text"`
	At     time.Time `json:"at"`
}

// AddFinding stores a finding and returns its id.
func (tx *Tx) AddFinding(f Finding) string {
	f.ID = tx.newID("findings", "f-")
	seq := tx.insert(`INSERT INTO findings (id, author, text, about, corrects, at) VALUES ($1, $2, $3, $4, $5, $6) RETURNING seq`,
		f.ID, f.Author, f.Text, encode(tx, f.About), f.Corrects, millis(f.At))
	for _, subject := range f.About {
		tx.exec(`INSERT INTO finding_subjects (subject, finding) VALUES ($1, $2) ON CONFLICT DO NOTHING`, subject, seq)
	}
	tx.Index(Document{Kind: DocFinding, Ref: f.ID, Text: f.Text + "\n" + strings.Join(f.About, "\n")})
	return f.ID
}

// FindingIDs returns the id that equals prefix, or else a few that begin with it.
func (tx *Tx) FindingIDs(prefix string) []string { return tx.matching("findings", prefix) }

// Finding returns one finding, if it exists.
func (tx *Tx) Finding(id string) (Finding, bool) { return only(tx.findings(`WHERE id = $1`, id)) }

// Findings returns the latest findings about a subject, or all if it is "", newest first.
func (tx *Tx) Findings(subject string, limit int) []Finding {
	if subject == "" {
		return tx.findings(`ORDER BY seq DESC LIMIT $1`, limit)
	}
	return tx.findings(`WHERE seq IN (SELECT finding FROM finding_subjects WHERE subject = $2) ORDER BY seq DESC LIMIT $1`, limit, subject)
}

// findings is the only reader of findings, so none is ever seen without its corrections.
func (tx *Tx) findings(clauses string, args ...any) []Finding {
	type row struct {
		Finding
		corrected bool
	}
	var found []Finding
	for _, r := range all(tx, func(r *row) []any {
		return []any{&r.ID, &r.Author, &r.Text, decoded[[]string]{&r.About}, &r.Corrects, instant{&r.At}, &r.corrected}
	}, `SELECT id, author, text, about, corrects, at, EXISTS (SELECT 1 FROM findings WHERE corrects <> '' AND corrects = f.id)
		FROM findings AS f `+clauses, args...) {
		if r.corrected {
			r.Corrections = tx.corrections(r.ID)
		}
		found = append(found, r.Finding)
	}
	return found
}

func (tx *Tx) corrections(id string) []Correction {
	return all(tx, func(c *Correction) []any { return []any{&c.ID, &c.Author, &c.Text, instant{&c.At}} },
		`WITH RECURSIVE later (id) AS (SELECT id FROM findings WHERE id = $1 UNION SELECT f.id FROM later JOIN findings AS f ON f.corrects <> '' AND f.corrects = later.id)
		SELECT id, author, text, at FROM findings WHERE id IN (SELECT id FROM later) AND id <> $1 ORDER BY seq`, id)
}

// LastFinding returns when a seat last recorded a finding, which is zero for never.
func (tx *Tx) LastFinding(seat string) time.Time {
	at, _ := first(tx, timeColumn, `SELECT at FROM findings WHERE author = $1 ORDER BY seq DESC LIMIT 1`, seat)
	return at
}
