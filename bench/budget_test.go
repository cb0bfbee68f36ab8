package bench

import (
	"database/sql"
	"path/filepath"
	"testing"
	"time"

	"corpus/internal/testkit"
)

// BenchmarkLedger times a budget check, which every send makes, and status, with an
// empty ledger and with a million rows in the current period.
func BenchmarkLedger(b *testing.B) {
	const charge = `echo '{"corpus":"usage","tokens":1}'`
	measure := func(rows int) (send, status, ask float64) {
		o := testkit.Applied(b, roster(100, shell+`, budget: {usd: 100, per: "month"}`))
		db, err := sql.Open("sqlite", filepath.Join(o.Dir, ".git/corpus/state.db"))
		if err == nil {
			_, err = db.ExecContext(b.Context(), `WITH RECURSIVE n (i) AS (SELECT 1 WHERE $1 > 0 UNION ALL SELECT i + 1 FROM n WHERE i < $1)
				INSERT INTO ledger SELECT i, 's' || (i % 100), 'run' || (i / 50), 0, 'model', $2, 1000, 1, 1, 0, 0, 0, FALSE, FALSE FROM n`, rows, time.Now().UnixMilli())
		}
		if err != nil || db.Close() != nil {
			b.Fatal(err)
		}
		o.Corpus("ask", "s0", charge) // The first charge takes the planted rows into the totals.
		if tokens := o.Seat("s1").Spent.Tokens; tokens != int64(rows/50) {
			b.Fatalf("s1 has spent %d tokens", tokens)
		}
		o.Corpus("pause", "s1")
		took := func(args ...string) float64 {
			return median(31, func() time.Duration { return run(b, o.Command("corpus", args...)) })
		}
		return took("send", "s1", "true"), took("status"), took("ask", "s0", charge)
	}
	send, status, ask := measure(0)
	fullSend, fullStatus, fullAsk := measure(1_000_000)
	report(b, fullSend/send, "check-slowdown")
	report(b, fullStatus/status, "status-slowdown")
	report(b, fullAsk/ask, "metered-turn-slowdown")
}
