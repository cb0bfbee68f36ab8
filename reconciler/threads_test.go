package reconciler

import (
	"testing"

	"corpus/spec"
	"corpus/state"
)

func TestARunServesOneThread(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		run, next string
		queued    bool
		slots     int
		assigned  int
		stop      state.Stop
	}{
		"the same thread goes on":         {run: "job", next: "job", queued: true, slots: 1, assigned: 1},
		"the desk makes way":              {next: "job", queued: true, slots: 1, stop: state.StopElsewhere},
		"but not while no slot is free":   {next: "job", queued: true},
		"a thread makes way for the desk": {run: "job", queued: true, slots: 1, stop: state.StopElsewhere},
		"nobody resides in a thread":      {run: "job", slots: 1, stop: state.StopIdle},
	} {
		f := &Floor{Machine: state.LocalMachine, Roster: spec.Roster{Org: spec.Org{MaxTurns: c.slots}, Seats: map[string]spec.Seat{"a": {Residency: spec.Resident}}}}
		f.Runs = map[string]state.Run{"a": {Seat: "a", Machine: f.Machine, Thread: c.run, Config: f.Config("a")}}
		if c.queued {
			f.Heads = []state.Message{{ID: 1, Seat: "a", Thread: c.next}}
		}
		if d := Decide(f); len(d.Assign) != c.assigned || d.Stop["a"] != c.stop {
			t.Errorf("%s: decided %+v", name, d)
		}
	}
}
