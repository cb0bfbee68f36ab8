package agents

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"corpus/internal/testkit"
	"corpus/internal/testkit/agents"
	"corpus/internal/testkit/model"
)

// reader follows the tutorial, one fenced block after another.
type reader struct {
	trial
	blocks []testkit.Block
}

// next saves the files up to the next block of commands, runs that, and returns all that it printed.
// The pairs replace what the reader is to fill in.
func (r *reader) next(pairs ...string) string {
	r.t.Helper()
	for ; r.blocks[0].Language == "cue"; r.blocks = r.blocks[1:] {
		r.Write(strings.Fields(r.blocks[0].Text)[1], r.blocks[0].Text)
	}
	commands := strings.NewReplacer(pairs...).Replace(r.blocks[0].Text)
	r.blocks = r.blocks[1:]
	output, err := r.Command("sh", "-exc", commands).CombinedOutput()
	if r.t.Logf("%s", output); err != nil {
		r.t.Fatal(err)
	}
	return string(output)
}

func (r *reader) pick(path string, command ...string) string {
	r.t.Helper()
	return gjson.Get(r.Corpus(append(command, "--json")...), path).String()
}

func TestTutorial(t *testing.T) {
	t.Parallel()
	r := &reader{trial{Org: agents.New(t), t: t}, testkit.Blocks(t, "../../docs/tutorial.md")}
	for _, day := range []func(){r.team, r.goal, r.succession, r.budget, r.revision, r.eviction} {
		day()
	}
	if len(r.blocks) > 0 {
		t.Errorf("the tutorial goes on with:\n%s", r.blocks[0].Text)
	}
}

func (r *reader) team() {
	r.Run("rm", "hosts.cue")
	r.Write("Makefile", "test:\n\t@echo tested; ls\n")
	r.Run("sh", "-ec", "git add -A; git commit -m Test")
	r.next()
	r.has("the starting roster", r.Read("roster.cue"), "verifier", "make test")

	r.Write("keys.cue", `package roster
hosts: claude: env: ["ANTHROPIC_API_KEY", "ANTHROPIC_BASE_URL"]
hosts: codex: env: ["OPENAI_API_KEY", "OPENAI_BASE_URL"]`)
	r.Model.Seat("main", model.Say("Five seats, says the first holder."))
	r.has("Monday", r.next(), "Five seats")
}

func (r *reader) goal() {
	r.Model.Seat("builder",
		model.Shell("echo hello > greeting.txt"), model.Say("Written."),
		model.Shell("test -f greeting.txt && echo cat greeting.txt > greet.sh"), model.Say("Printed."),
		model.Shell("test -f greet.sh && echo Run greet.sh. > MANUAL.md"), model.Say("Documented."))
	pass, done := model.Corpus("verdict", model.Args{"verdict": "pass", "text": "It does that."}), model.Say("Passed.")
	r.Model.Seat("reviewer", pass, done, pass, done, pass, done)
	r.matches("Tuesday", r.next(), "Next: `corpus ready`", `(?s)## \S+ Write the greeting.*## \S+ Print it.*## \S+ Document it`)
	r.lacks("the inbox", r.Corpus("inbox"), "has passed")
	r.has("the greeting", r.Run("sh", "greet.sh"), "hello")
	r.has("the goals", r.Corpus("goal", "list", "--all"), "accepted")
	testkit.Await(r.t, "the verifier has tested the last part", func() bool { return strings.Contains(r.Read(".agent/verifier/reports/tests.txt"), "MANUAL.md") })
}

func (r *reader) succession() {
	r.Model.Seat("main", model.Corpus("retire", model.Args{"baton": "French comes first."}), model.Say("Farewell."))
	r.has("what is owed", r.next(), "slow-tests")
	testkit.Await(r.t, "the baton has a receipt", func() bool { return r.pick("handoffs.0.received", "handoff", "list") != "" })
	r.next()
	r.has("the successor's conversation", r.Model.Latest().Text, "French comes first.", "Have the greeting translated.", "What do you owe?")
	r.lacks("the successor's conversation", r.Model.Latest().Text, "says the first holder")
}

func (r *reader) budget() {
	r.Model.Seat("watch", model.Write(filepath.Join(r.Dir, "notes", "old.md"), "All of them.\n"), model.Say("Listed."))
	r.has("Thursday", r.next(), "+ corpus spend", "unless you confirm a higher budget", "demote")
	r.has("the folder that watch owns", r.Read("notes/old.md"), "All of them.")
	r.lacks("the last model call", r.Model.Latest().Text, "Are you sure?")
	r.has("the residency", string(r.Seat("watch").Residency), "on-demand")
}

func (r *reader) revision() {
	const critic = "squads/review/agents/critic.md"
	before, draft := r.Read(critic), filepath.Join(r.Home, "draft")
	r.next("../draft", draft)
	r.has("the revised prompt", r.Read(critic), "break for a user")
	r.next("$revision", r.pick("receipts.1.id", "squad", "history", "review"))
	if after := r.Read(critic); after != before {
		r.t.Errorf("the restored prompt is %q", after)
	}
}

func (r *reader) eviction() {
	plan := r.next()
	id := r.pick(`actions.#(kind=="eviction-candidate").id`, "plan")
	r.has("the plan", plan, id[:8], "over budget at the lowest rung", "UPGRADE.md")
	r.next("ID", id)
	r.lacks("the seats", r.pick("seats.#.name", "status"), "watch")
	r.lacks("the declarations", r.Read("watch.cue"), "seats")
	r.has("the locker", r.Read(".agent/watch/README.md"), "watch")
}
