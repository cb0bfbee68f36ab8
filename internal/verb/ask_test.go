package verb

import (
	"testing"
	"time"

	"corpus/state"
)

func TestAskDoesNotWaitForAModelsProgramToShutDown(t *testing.T) {
	for name, c := range map[string]struct {
		run  state.Run
		want bool
	}{
		"a resident":                     {state.Run{Model: "m"}, false},
		"a command with nothing to do":   {state.Run{Stop: state.StopIdle}, true},
		"a command that has gone":        {state.Run{Stop: state.StopIdle, Ended: time.Unix(1, 0)}, false},
		"a program with nothing to do":   {state.Run{Model: "m", Stop: state.StopIdle}, false},
		"a program that must be renewed": {state.Run{Model: "m", Stop: state.StopOutdated}, true},
	} {
		if got := worthAwaiting(c.run); got != c.want {
			t.Errorf("%s: the ask waits: %v", name, got)
		}
	}
}
