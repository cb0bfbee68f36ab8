package reconciler

import (
	"bytes"
	"context"
	"path"

	"github.com/sourcegraph/conc/iter"

	"corpus/internal/desk"
	"corpus/internal/handoff"
	"corpus/spec"
	"corpus/state"
)

// indexBatch is how many bytes of files are indexed in one commit, so that nobody waits long for the store.
const indexBatch = 1 << 20

// IndexLockers brings the search index up to date with every locker, evicted seats'
// included. It reads only the files that have changed. A document's ref is the file's
// path below org.dir.
func (r *Reconciler) IndexLockers(ctx context.Context) error {
	x := indexer{r: r}
	var org spec.Org
	err := r.Store.View(ctx, func(tx *state.Tx) error {
		org, x.unseen = tx.Confirmed().Roster.Org, tx.Stamps(state.DocLocker)
		return nil
	})
	if err != nil || org.Dir == "" {
		return err
	}
	seats, err := desk.Lockers(r.Project, org)
	if err != nil {
		return err
	}
	listings := iter.Map(seats, func(seat *string) []desk.LockerFile {
		files, _ := desk.Of(r.Project, org, *seat).ListLocker(".") // What its seat has locked is not searched.
		return files
	})
	for i, seat := range seats {
		for _, file := range listings[i] {
			x.visit(ctx, org, seat, file)
		}
	}
	if x.flush(ctx); x.err != nil || len(x.unseen) == 0 {
		return x.err
	}
	return r.Store.Write(ctx, func(tx *state.Tx) {
		for ref := range x.unseen {
			tx.Unindex(state.DocLocker, ref)
		}
	})
}

type indexer struct {
	r      *Reconciler
	unseen map[string]string // The stamps of indexed files that the walk has not met.
	batch  []state.Document
	size   int
	err    error
}

func (x *indexer) visit(ctx context.Context, org spec.Org, seat string, file desk.LockerFile) {
	ref := path.Join(seat, file.Name)
	stamp := x.unseen[ref]
	if delete(x.unseen, ref); stamp == file.Stamp() || file.Name == desk.OrderBookFile || x.err != nil {
		return
	}
	text, err := desk.Of(x.r.Project, org, seat).ReadText(file.Name, state.MaxIndexed)
	if err != nil || bytes.IndexByte(text, 0) >= 0 {
		text = nil // What cannot be read as text is found by its name.
	}
	x.batch = append(x.batch, state.Document{Kind: state.DocLocker, Ref: ref, Stamp: file.Stamp(), Text: string(text) + "\n" + file.Name})
	if x.size += len(text); x.size >= indexBatch {
		x.flush(ctx)
	}
}

func (x *indexer) flush(ctx context.Context) {
	if len(x.batch) == 0 {
		return
	}
	x.err = x.r.Store.Write(ctx, func(tx *state.Tx) {
		for _, document := range x.batch {
			// A baton is found as a baton. Its copy counts only where the store has none, as in a fresh clone.
			if _, stored := tx.Handoff(handoff.IDOf(document.Ref)); stored {
				document.Text = ""
			}
			tx.Index(document)
		}
	})
	x.batch, x.size = nil, 0
}
