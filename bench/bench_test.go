// Package bench times the built binaries as users call them. `make bench` runs each
// benchmark once; a benchmark repeats its own measurement and reports the median.
package bench

import (
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"

	"corpus/internal/testkit/agents"
)

func TestMain(m *testing.M) {
	if os.Getenv(weighVariable) != "" {
		weigh(os.Args[1:])
		return
	}
	agents.Main(m)
}

// median returns the middle of several measurements, in milliseconds.
func median(rounds int, measure func() time.Duration) float64 {
	samples := make([]time.Duration, rounds)
	for i := range samples {
		samples[i] = measure()
	}
	return middle(samples)
}

// middle is [median] for measurements that have been made.
func middle(samples []time.Duration) float64 {
	slices.Sort(samples)
	return float64(samples[len(samples)/2]) / float64(time.Millisecond)
}

// timed returns how long f takes.
func timed(f func()) time.Duration {
	start := time.Now()
	f()
	return time.Since(start)
}

// run returns how long a command that must succeed takes.
func run(b *testing.B, cmd *exec.Cmd) time.Duration {
	b.Helper()
	return timed(func() {
		if output, err := cmd.CombinedOutput(); err != nil {
			b.Fatalf("%s: %v\n%s", cmd, err, output)
		}
	})
}

// report records a figure in place of the meaningless time for the whole benchmark.
func report(b *testing.B, value float64, unit string) {
	b.Helper()
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(value, unit)
}

// spare is how many more seats a roster has room for.
const spare = 10

// roster declares n seats, each written out with its own text, and with the given further fields.
func roster(n int, fields string) string {
	var text strings.Builder
	fmt.Fprintf(&text, "org: {name: \"bench\", maxSeats: %d}\nhosts: local: plugin: \"exec\"\n", min(n+spare, 10_000))
	for i := range n {
		fmt.Fprintf(&text, "seats: s%d: {duty: \"Duty %[1]d.\", reason: \"Reason %[1]d.\", host: \"local\", %s}\n", i, fields)
	}
	return text.String()
}

// shell is the fields of a seat that runs its prompt.
const shell = `options: command: ["sh"]`
