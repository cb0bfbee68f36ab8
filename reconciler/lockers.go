package reconciler

import (
	"bytes"
	"context"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"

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
	entries, err := os.ReadDir(r.Project.Resolve(org.Dir))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	for _, entry := range entries {
		if seat := entry.Name(); entry.IsDir() && spec.ValidName(seat) && seat != spec.Desks {
			desk.Of(r.Project, org, seat).WalkLocker(func(file desk.LockerFile) { x.visit(ctx, seat, file) })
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

func (x *indexer) visit(ctx context.Context, seat string, file desk.LockerFile) {
	ref := path.Join(seat, filepath.ToSlash(file.Name))
	stamp := x.unseen[ref]
	if delete(x.unseen, ref); stamp == file.Stamp || file.Name == desk.OrderBookFile || x.err != nil {
		return
	}
	text, err := file.Head(state.MaxIndexed)
	if err == nil {
		text, err = spec.Text(text)
	}
	if err != nil || bytes.IndexByte(text, 0) >= 0 {
		text = nil // What cannot be read as text is found by its name.
	}
	x.batch = append(x.batch, state.Document{Kind: state.DocLocker, Ref: ref, Stamp: file.Stamp, Text: string(text) + "\n" + file.Name})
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
