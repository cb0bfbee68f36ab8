package agents

import (
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"corpus/internal/testkit"
	"corpus/internal/testkit/model"
)

// A holder whose context is nearly full is asked to retire, and does so with its tools.
func TestSuccession(t *testing.T) {
	// How much of each program's default model's context is read, in tokens.
	nearlyFull := map[string]int64{"claude": 290_000, "codex": 190_000, "opencode": 145_000, "gemini": 760_000}
	onHosts(t, func(t *testing.T, o trial) {
		o.declare(resident)
		o.Corpus("obligation", "add", "a", "Mend the roof.", "--done-when", "It is dry.")
		o.Model.Seat("a",
			model.Corpus("pin_add", model.Args{"text": "The ladder is in the shed."}),
			model.Say("The old holder's aside.").Reading(nearlyFull[o.host]),
			model.Corpus("retire", model.Args{"baton": "Six tiles are left.", "roll": "It rained."}),
			model.Say("Farewell."),
			model.Say("Carrying on."),
		)
		o.Corpus("ask", "a", "Begin.")
		testkit.Await(o.t, "the baton has a receipt", func() bool { return gjson.Get(o.Corpus("handoff", "list", "--json"), "handoffs.0.received").Exists() })

		requests := o.Model.Requests()
		if len(requests) != 5 {
			t.Fatalf("the model was called %d times, want 5", len(requests))
		}
		o.has("the first holder's first prompt", requests[0].Text, "Mend the roof.", "Begin.")
		o.has("its second prompt", requests[2].Text, "time to retire")
		if strings.Contains(requests[3].Text, "===== baton") {
			t.Error("the old holder was briefed with its own baton")
		}
		o.has("the successor's first prompt", requests[4].Text, "The ladder is in the shed.", "Six tiles are left.", "Mend the roof.")
		o.lacks("the successor's conversation", requests[4].Text, "The old holder's aside.", "Farewell.", "It rained.")
	})
}
