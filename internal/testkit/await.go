package testkit

import (
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"corpus/reconciler"
)

// Await waits until a condition holds, and otherwise fails the test, saying what it waited for.
func Await(tb testing.TB, what string, holds func() bool) {
	tb.Helper()
	if !Eventually(holds) {
		tb.Fatalf("gave up waiting until %s", what)
	}
}

// AwaitStatus waits until a seat has a status.
func (o *Org) AwaitStatus(seat string, want reconciler.SeatStatus) {
	o.tb.Helper()
	Await(o.tb, seat+" is "+string(want), func() bool { return o.Seat(seat).Status == want })
}

// AwaitPhase waits until the first job that is open is in a phase.
func (o *Org) AwaitPhase(want string) {
	o.tb.Helper()
	var list string
	if !Eventually(func() bool {
		list = o.Corpus("job", "list", "--json")
		return gjson.Get(list, "jobs.0.phase").String() == want
	}) {
		o.tb.Fatalf("the job is never %s:\n%s", want, list)
	}
}

// Patience is how long a test waits for a condition before it fails.
const Patience = 45 * time.Second

// Eventually waits until a condition holds, and reports whether it did in time.
func Eventually(holds func() bool) bool {
	deadline := time.Now().Add(Patience)
	for pause := time.Millisecond; !holds(); pause = min(2*pause, 100*time.Millisecond) {
		if time.Now().After(deadline) {
			return false
		}
		time.Sleep(pause)
	}
	return true
}
