package orderbook

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"corpus/state"
)

// However obligations are closed and moved, none vanishes, and an open one has exactly
// one notice for each of its needs that is complete.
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
			for _, o := range tx.OrderBook("", len(ids)) {
				complete := slices.DeleteFunc(o.Needs, func(need string) bool { _, p := tx.Progress(need); return p != state.Complete })
				notices := slices.DeleteFunc(tx.Inbox(o.Seat, state.Posted, 99), func(m state.Message) bool { return !strings.Contains(m.Text, "is complete") })
				if n := len(notices); n != len(complete) || tx.CountWaiting(o.Seat, state.Queued) > 0 {
					return fmt.Errorf("%s has %d notices for %q", o.ID, n, complete)
				}
			}
			for _, name := range ids {
				o, _ := tx.Obligation(name)
				if _, progress := tx.Progress(name); progress == state.Missing || progress == state.Abandoned && o.Status != state.ObligationCancelled {
					return fmt.Errorf("%s has vanished: %+v", name, o)
				}
			}
			return rollBack
		})
		if !errors.Is(err, rollBack) {
			rt.Fatal(err)
		}
	})
}
