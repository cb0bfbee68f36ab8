package orderbook

import (
	"errors"
	"fmt"
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"

	"corpus/state"
)

// However obligations are closed and moved, none vanishes, and an open one has exactly
// one notice for each of its needs that completed while it was open.
func TestOneNoticeForEachCompletedNeed(t *testing.T) {
	t.Parallel()
	store, err := state.Open(t.Context(), t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	defer store.Close()
	ids, now, rollBack := []string{"a", "b", "c", "d", "e"}, time.Unix(1, 0), errors.New("the case is over")
	id := rapid.SampledFrom(ids)
	statuses := rapid.SampledFrom([]state.ObligationStatus{state.ObligationDone, state.ObligationCancelled, state.ObligationMoved})
	rapid.Check(t, func(rt *rapid.T) {
		err := store.Update(t.Context(), func(tx *state.Tx) error {
			for _, name := range ids {
				needs := slices.DeleteFunc(rapid.SliceOfNDistinct(id, 0, 3, rapid.ID).Draw(rt, "needs"), func(need string) bool { return need == name })
				tx.SaveObligation(state.Obligation{ID: name, Seat: name, Status: state.ObligationOpen, Needs: needs})
			}
			for range 4 {
				o, _ := tx.Obligation(id.Draw(rt, "closed"))
				closed, err := Close(tx, o, Closing{Status: statuses.Draw(rt, "as"), Carrier: id.Draw(rt, "carrier"), Evidence: "e", At: now})
				if err == nil && closed.Status == state.ObligationDone {
					Completed(tx, o.ID, now)
				}
				Check(tx, "", now)
			}
			open := tx.OrderBook("", 9)
			for _, o := range open {
				complete := slices.DeleteFunc(o.Needs, func(need string) bool { _, p := tx.Progress(need); return p != state.Complete })
				if n := tx.CountWaiting(o.Seat, state.Posted); n != len(complete) || tx.CountWaiting(o.Seat, state.Queued) > 0 {
					return fmt.Errorf("%s has %d notices for %q", o.ID, n, complete)
				}
			}
			if n := len(open) + len(tx.Shelf("", 9)); n != len(ids) {
				return fmt.Errorf("%d obligations are left", n)
			}
			return rollBack
		})
		if !errors.Is(err, rollBack) {
			rt.Fatal(err)
		}
	})
}
