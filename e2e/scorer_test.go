package e2e

import (
	"strings"
	"testing"

	"corpus/internal/testkit"
)

// A scorer may run what a trial wrote, and one that asks a question must fail, not wait.
func TestAScorerHasNoTerminal(t *testing.T) {
	t.Parallel()
	o := testkit.New(t)
	o.Write("roster.cue", `org: name: "demo", hosts: local: plugin: "exec", squads: review: {}
seats: eyes: {role: "verifier", duty: "Work.", reason: "A test.", host: "local", squad: "review", options: command: ["sh"]}`)
	o.Write("squads/review/squad.cue", `name: "review", agents: critic: prompt: "critic.md"`)
	o.Write("squads/review/critic.md", "Review.\n")
	o.Write("better/critic.md", "Review well.\n")
	o.Write("campaign.cue", `squad: "review", seat: "eyes", opportunity: "Score higher.", mayChange: ["*.md"]
repetitions: 1, minEffect: 0.1, budget: tokens: 1000, cases: a: prompt: "true"
scorers: asks: command: "if (true < /dev/tty) 2> /dev/null; then echo a terminal; else echo none; fi"`)
	o.Run("sh", "-c", "git add roster.cue squads && git commit -qm start")
	o.Corpus("apply", "--yes")
	id := strings.TrimSpace(o.Corpus("campaign", "freeze", "campaign.cue"))
	o.Corpus("campaign", "prepare", id, "--from", "better")

	evaluate := o.Terminal("campaign", "evaluate", id)
	evaluate.Expect("Recommendation")
	evaluate.Exits(0)
	if records := o.Corpus("campaign", "artifacts", id, "--json"); !strings.Contains(records, `the last line, \"none\"`) {
		t.Error(records)
	}
}
