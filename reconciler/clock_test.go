package reconciler

import (
	"slices"
	"strings"
	"testing"
	"time"

	"corpus/internal/proc"
	"corpus/spec"
	"corpus/state"
)

const year = 365 * 24 * time.Hour

// liveTurn begins a turn whose supervisor, the test itself, is alive.
func (g *rig) liveTurn(seat string) {
	self, err := proc.Self()
	g.must(err)
	g.send(seat)
	g.write(func(tx *state.Tx) {
		f := g.Floor(tx)
		g.claim(tx, f, Decide(f), self)
	})
	g.step()
	g.emit(seat, state.EventReady, state.Detail{})
}

// slots runs the schedules, and returns how many turns that has queued for the seat w.
func (g *rig) slots() int {
	_, err := g.Schedule(g.t.Context())
	g.must(err)
	defer g.write(func(tx *state.Tx) { tx.WithdrawQueued("w", state.Schedule, g.now) })
	return len(g.queued("w"))
}

func TestAClockThatJumpsAheadEndsNothing(t *testing.T) {
	g := newRig(t, t)
	want := g.roster(`seats: [Name=string]: duty: Name, seats: {a: {}, w: {role: "watch", every: "1h"}}`)
	g.applyAll(want)
	g.liveTurn("a")
	g.now = g.now.Add(year)
	if n := g.slots(); n != 1 || g.slots() != 0 {
		t.Errorf("a year of slots was caught up with %d turns, or more", n)
	}
	f := g.floor()
	if changed, err := g.settle(t.Context(), f); changed || err != nil || Decide(f).changes(f) {
		t.Errorf("the run was disturbed: %+v, %v", Decide(f), err)
	}
	if report := f.report("a"); report.Status != Unknown || !strings.Contains(report.Detail, "outlasted its timeout") {
		t.Errorf("a turn so far past its timeout is shown as %+v", report)
	}
	g.finish("a", succeeded())
	_, err := g.Sweep(t.Context())
	g.must(err)
	g.applyAll(want)
	if f := g.floor(); len(f.Seats) != 2 || f.Seats["a"].Failures != 0 || f.Seats["a"].Trouble != "" {
		t.Errorf("afterwards the seats are %+v", f.Seats)
	}
}

func TestAClockThatIsPutBackHoldsNothingUp(t *testing.T) {
	g := newRig(t, t)
	g.applyAll(g.roster(`hosts: other: {}, seats: {crashed: {}, limited: host: "other", spent: budget: usd: 1, w: {role: "watch", every: "1h"}}`))
	g.spend("spent", 1)
	g.now = g.now.Add(year)
	g.slots()
	g.send("limited")
	for range 3 {
		g.send("crashed")
		g.now = g.now.Add(time.Minute)
		g.step()
		g.emit("crashed", state.EventExit, state.Detail{Outcome: state.OutcomeFailed})
	}
	g.finish("limited", state.Detail{Outcome: state.OutcomeRateLimited})
	g.send("crashed")
	if f := g.step(); len(f.Turns) > 0 {
		t.Fatalf("%v did not wait", spec.Names(f.Turns))
	}

	g.now = g.now.Add(-year)
	g.send("spent")
	if f := g.step(); !slices.Equal(spec.Names(f.Turns), []string{"crashed", "limited"}) {
		t.Fatalf("the turns are %v", spec.Names(f.Turns))
	}
	if g.finish("limited", succeeded()); len(g.floor().HostWaits) > 0 {
		t.Error("the host is still on trial")
	}
	for _, back := range []time.Duration{0, 5 * time.Hour} {
		g.now = g.now.Add(-back)
		early := g.slots()
		if g.now = g.now.Add(time.Hour + time.Second); early != 0 || g.slots() != 1 {
			t.Errorf("the interval did not go on from %s further back", back)
		}
	}
}
