package verb

import (
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"corpus/internal/plain"
	"corpus/reconciler"
	"corpus/state"
)

// maxQuery keeps a search quick.
const maxQuery = 1000

// SearchInput is a search.
type SearchInput struct {
	Query string        `json:"query" jsonschema:"words that must all occur; put a phrase in double quotes, and end a word with * for any ending"`
	Kind  state.DocKind `json:"kind,omitempty" jsonschema:"only one of finding, obligation, baton, roll or locker"`
	Limit int           `json:"limit,omitempty"`
}

// Hit is one thing that a search found.
type Hit struct {
	Kind state.DocKind `json:"kind"`
	// ID is the record's, or a file's path from the project's root.
	ID string `json:"id"`
	// Seat wrote it, owes it or keeps it.
	Seat    string `json:"seat"`
	Excerpt string `json:"excerpt"`
	// Status is an obligation's, and Corrections are a finding's.
	Status      state.ObligationStatus `json:"status,omitempty"`
	Corrections []state.Correction     `json:"corrections,omitempty"`
}

// SearchOutput lists hits, best first.
type SearchOutput struct {
	Hits []Hit `json:"hits"`
	More bool  `json:"more,omitempty"`
}

// Search searches all that the organisation has recorded.
func Search() Verb[SearchInput, SearchOutput] {
	return Verb[SearchInput, SearchOutput]{
		Name: "search", For: Anyone, ReadOnly: true, run: search,
		Description: "Search the full text of findings, obligations (closed ones too), batons, rolls and every locker.",
	}
}

func search(ctx context.Context, r *reconciler.Reconciler, _ Caller, in SearchInput) (out SearchOutput, err error) {
	kinds := []state.DocKind{state.DocFinding, state.DocObligation, state.DocBaton, state.DocRoll, state.DocLocker}
	if in.Kind != "" && !slices.Contains(kinds, in.Kind) {
		return out, fmt.Errorf("there is no kind %q: choose from %v", in.Kind, kinds)
	}
	if len(in.Query) > maxQuery || strings.TrimSpace(in.Query) == "" {
		return out, fmt.Errorf("give some words to search for, in at most %d bytes", maxQuery)
	}
	if in.Kind == "" || in.Kind == state.DocLocker {
		if err := r.IndexLockers(ctx); err != nil {
			return out, err
		}
	}
	err = r.Store.View(ctx, func(tx *state.Tx) error {
		size := pageSize(in.Limit)
		var hits []Hit
		for _, document := range tx.Search(phrases(in.Query), in.Kind, size+1) {
			hits = append(hits, hit(tx, document))
		}
		out.Hits, out.More = page(hits, size)
		return nil
	})
	return out, err
}

// phrases splits a query into its words, keeping those between double quotes together.
func phrases(query string) (found []string) {
	for i, part := range strings.Split(query, `"`) {
		if i%2 == 1 {
			found = append(found, part)
		} else {
			found = append(found, strings.Fields(part)...)
		}
	}
	return found
}

func hit(tx *state.Tx, d state.Document) Hit {
	h := Hit{Kind: d.Kind, ID: d.Ref, Excerpt: plain.Line(d.Text)}
	switch d.Kind {
	case state.DocFinding:
		finding, _ := tx.Finding(d.Ref)
		h.Seat, h.Corrections = finding.Author, finding.Corrections
	case state.DocObligation:
		o, _ := tx.Obligation(d.Ref)
		h.Seat, h.Status, h.Excerpt = o.Seat, o.Status, strings.TrimSuffix(h.Excerpt, " "+o.ID)
	case state.DocBaton, state.DocRoll:
		handoff, _ := tx.Handoff(d.Ref)
		h.Seat = handoff.Seat
	case state.DocLocker:
		h.Seat, _, _ = strings.Cut(d.Ref, "/")
		h.ID = path.Join(tx.Confirmed().Roster.Org.Dir, d.Ref)
	}
	const maxExcerpt = 400 // One word can be as long as a file.
	h.Excerpt = plain.Head(h.Excerpt, maxExcerpt)
	return h
}
