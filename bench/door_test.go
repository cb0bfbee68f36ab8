package bench

import (
	"fmt"
	"testing"
	"time"

	"corpus/internal/testkit"
)

// BenchmarkDoor times verbs called from inside a run, in an organisation of 12 seats.
func BenchmarkDoor(b *testing.B) {
	o := testkit.Applied(b, roster(12, shell))
	for _, c := range []struct {
		verb, words string
		arguments   arguments
	}{{"status", "", nil}, {"send", "operator hello", arguments{"to": "operator", "text": "hello"}}} {
		b.Run("command/"+c.verb, func(b *testing.B) {
			const calls = 100
			script := fmt.Sprintf("for i in $(seq %d); do corpus %s %s > /dev/null || exit; done", calls, c.verb, c.words)
			report(b, median(3, func() time.Duration { return run(b, o.Command("corpus", "ask", "s0", script)) / calls }), "ms")
		})
		b.Run("mcp/"+c.verb, func(b *testing.B) {
			session := o.Inside("s1")
			defer session.Close()
			report(b, median(201, func() time.Duration {
				return timed(func() { callTool(b, o, session, c.verb, c.arguments) })
			}), "ms")
		})
	}
}
