package bench

import (
	"fmt"
	"testing"
	"time"

	"corpus/internal/testkit"
	"corpus/state"
)

// BenchmarkObligations times commands with 100,000 open obligations, all owed by one seat.
func BenchmarkObligations(b *testing.B) {
	o := testkit.Applied(b, roster(12, shell))
	store, err := state.Open(b.Context(), o.State())
	if err != nil {
		b.Fatal(err)
	}
	ids := make([]string, 100_000)
	err = store.Write(b.Context(), func(tx *state.Tx) {
		now := time.Now()
		for i := range ids {
			ids[i] = tx.NewObligationID()
			due := now.AddDate(0, 0, 1+i%300)
			tx.SaveObligation(state.Obligation{
				ID: ids[i], Seat: "s0", Asker: "s1", Status: state.ObligationOpen, Added: now, Handed: now, Due: due.Format(time.DateOnly), Deadline: due,
				What: fmt.Sprintf("Find out why the upload test of package p%d fails about once in %d runs.", i, i%97), DoneWhen: "It passes 200 times in a row.",
			})
		}
	})
	if err != nil || store.Close() != nil {
		b.Fatal(err)
	}
	fixed := func(args ...string) func() []string { return func() []string { return args } }
	for _, c := range []struct {
		name string
		args func() []string
	}{
		{"add", fixed("obligation", "add", "s0", "Mend the roof.", "--done-when", "It is dry.", "--due", "1h")},
		{"list", fixed("obligation", "list")},
		{"list-json-500", fixed("obligation", "list", "s0", "--json", "--limit", "500")},
		{"list-json-all", fixed("obligation", "list", "--json")},
		{"close", func() []string {
			ids = ids[1:]
			return []string{"obligation", "close", ids[0], "--done", "--evidence", "It passed."}
		}},
		{"search-rare", fixed("search", "p77777")},
		{"search-common", fixed("search", "upload", "test")},
		{"search-phrase", fixed("search", `"the upload test"`)},
		{"brief", fixed("brief", "s0")},
		{"check", fixed("obligation", "check")},
		{"plan", fixed("plan")},
	} {
		b.Run(c.name, func(b *testing.B) {
			report(b, median(11, func() time.Duration { return run(b, o.Command("corpus", c.args()...)) }), "ms")
		})
	}
}
