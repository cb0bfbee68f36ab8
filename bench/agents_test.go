package bench

import (
	"strings"
	"testing"
	"time"

	"corpus/internal/testkit"
	"corpus/internal/testkit/agents"
)

// BenchmarkAgentTurn times a turn of each real program through `corpus ask`, and with the
// program driven directly, in alternation. The model answers at once.
//
// On both sides the model is sent the seat's charter, the tools of `corpus mcp` and a
// conversation of the same length. A warm turn finds the program running; a cold one starts
// it and resumes the conversation. corpus is timed until `ask` has exited, and the program
// alone only until its answer is complete, so its own shutdown is not counted against it.
func BenchmarkAgentTurn(b *testing.B) {
	for _, name := range []string{"claude", "codex", "opencode", "gemini"} {
		b.Run(name+"/warm", func(b *testing.B) {
			d := newDirect(b, name, `residency: "resident", tier: "T4"`)
			d.start()
			d.turn()
			compareTurns(b, 21, d.Org, d.turn, func() {})
		})
		b.Run(name+"/cold", func(b *testing.B) {
			d := newDirect(b, name, "")
			turn := func() { d.start(); d.turn() }
			rest := func() {
				d.stop()
				testkit.Eventually(func() bool { return d.Seat("a").Run == "" })
			}
			turn()
			rest()
			compareTurns(b, 11, d.Org, turn, rest)
		})
	}
}

// compareTurns reports the medians of what corpus adds to a turn, of the part of that
// which comes before the model is called, and of the direct turn.
func compareTurns(b *testing.B, rounds int, o *agents.Org, direct, rest func()) {
	b.Helper()
	measure := func(round int, turn func()) (whole, before time.Duration) {
		defer rest()
		calls, began := len(o.Model.Requests()), time.Now()
		whole = timed(turn)
		request := o.Model.Latest()
		if len(o.Model.Requests()) != calls+1 || strings.Count(request.Text, greeting) != round+2 ||
			!strings.Contains(request.Text, duty) || !strings.Contains(request.Text, "corpus") {
			b.Fatalf("the turn was not one call with the charter, the tools and the history: %s", request.Text)
		}
		return whole, request.At.Sub(began)
	}
	samples := map[string][]time.Duration{}
	for round := range rounds {
		alone, aloneBefore := measure(round, direct)
		whole, before := measure(round, func() { run(b, o.Command("corpus", "ask", "a", greeting)) })
		for unit, sample := range map[string]time.Duration{"direct-ms": alone, "added-ms": whole - alone, "added-before-call-ms": before - aloneBefore} {
			samples[unit] = append(samples[unit], sample)
		}
	}
	for unit, all := range samples {
		report(b, middle(all), unit)
	}
}
