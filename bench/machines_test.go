package bench

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"corpus/internal/testkit"
	"corpus/spec"
	"corpus/state"
)

const clusterSeats = 6

// spread declares seats that answer at once, dealt out over the machines: residents, and
// on the last machine one that must be started for each turn.
func spread(machines []string) string {
	var text strings.Builder
	text.WriteString(`org: {name: "bench", maxTurns: 6}
hosts: local: plugin: "exec"
seats: [string]: {duty: "d", reason: "r", host: "local", tier: "T4"}
seats: [=~"^s"]: {residency: "resident", options: command: ["sh", "-c", "while read -r _; do echo '{\"corpus\":\"done\"}'; done"]}
`)
	for i := range clusterSeats {
		fmt.Fprintf(&text, "machines: %[2]s: {}\nseats: s%[1]d: machine: %[2]q\n", i, machines[i%len(machines)])
	}
	fmt.Fprintf(&text, "seats: cold: {machine: %q, options: command: [\"true\"]}\n", machines[len(machines)-1])
	return text.String()
}

// BenchmarkMachines times turns and messages on one machine and on three, which here
// share one computer with their database. PostgreSQL's cases need `make bench-cluster`.
func BenchmarkMachines(b *testing.B) {
	b.Run("sqlite/1", func(b *testing.B) {
		o := testkit.Applied(b, spread([]string{"a"}))
		o.Corpus("up", "--machine", "a")
		store, err := state.Open(b.Context(), o.State())
		measureTurns(b, o, store, err)
	})
	for _, machines := range [][]string{{"a"}, {"a", "b", "c"}} {
		b.Run(fmt.Sprint("postgres/", len(machines)), func(b *testing.B) {
			cluster := testkit.NewCluster(b, spread(machines), machines...)
			store, err := state.Connect(b.Context(), cluster.URL)
			measureTurns(b, cluster.Machines["a"], store, err)
		})
	}
}

// measureTurns sends from the first machine. A latency runs from the message's stamp to its turn's.
func measureTurns(b *testing.B, o *testkit.Org, store *state.Store, err error) {
	b.Helper()
	if err != nil {
		b.Fatal(err)
	}
	defer store.Close()
	answered := func(id int64) (m state.Message) {
		testkit.Eventually(func() bool {
			m, err = state.Read(b.Context(), store, func(tx *state.Tx) state.Message { m, _ := tx.Message(id); return m })
			return !m.Ended.IsZero()
		})
		if m.Status != state.Done {
			b.Fatalf("message %d is %s: %s %v", id, m.Status, m.Error, err)
		}
		return m
	}
	for seat, unit := range map[string]string{"s5": "ms-to-resident", "cold": "ms-to-cold"} {
		report(b, median(15, func() time.Duration {
			var id int64
			if _, err := fmt.Sscan(o.Corpus("send", seat, "hello"), &id); err != nil {
				b.Fatal(err)
			}
			m := answered(id)
			testkit.Eventually(func() bool { return o.Seat("cold").Run == "" })
			return m.Began.Sub(m.Sent)
		}), unit)
	}
	var ids []int64
	err = store.Write(b.Context(), func(tx *state.Tx) {
		for i := range 50 * clusterSeats {
			ids = append(ids, tx.AddMessage(state.Message{
				Seat: fmt.Sprint("s", i%clusterSeats), Sender: spec.Operator, Cause: state.Sent, Text: "hello", Status: state.Queued, Sent: time.Now(),
			}))
		}
	})
	if err != nil {
		b.Fatal(err)
	}
	took := timed(func() {
		for _, id := range ids {
			answered(id)
		}
	})
	report(b, float64(len(ids))/took.Seconds(), "turns/s")
}
