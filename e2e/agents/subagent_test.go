package agents

import (
	"os"
	"strings"
	"testing"

	"corpus/internal/testkit"
	"corpus/internal/testkit/model"
)

func (o trial) declareWithSquad(fields string) {
	o.Write("squads/crew/squad.cue", `name: "crew", agents: critic: {prompt: "critic.md", description: "Finds faults.", tools: ["read", "shell"]}`)
	o.Write("squads/crew/critic.md", "You are the critic-prompt.")
	o.Write("squads/crew/skills/polish-prose/SKILL.md", "---\nname: polish-prose\ndescription: Polishes prose.\n---\nUse short words.\n")
	o.declare(`squad: "crew", ` + fields + "}\nsquads: crew: {")
}

func TestSkillsReachTheModel(t *testing.T) {
	onHosts(t, func(_ *testing.T, o trial) {
		o.declareWithSquad("")
		o.Corpus("ask", "a", "What can you do?")
		o.has("the request", o.Model.Latest().Text, "polish-prose")
	})
}

// TestSubagent checks that a subagent's work is shown as its own, held to the seat's tools, and billed.
func TestSubagent(t *testing.T) {
	onHosts(t, func(t *testing.T, o trial) {
		o.declareWithSquad(`tools: ["read", "shell"]`)
		o.Model.Script(model.Delegate("critic", "Find faults."), model.Decide(func(model.Request) model.Step {
			testkit.Await(o.t, "the subagent has spoken", func() bool { return strings.Contains(o.Corpus("logs", "a", "--json"), "critic-verdict") })
			return model.Say("holder-answer")
		}), model.Say("holder-answer"))
		o.Model.When("critic-prompt", model.Write(o.locker("edited"), "x\n"), model.Shell("echo critic-command"), model.Say("critic-verdict"))
		answer := o.Corpus("ask", "a", "Delegate.")
		o.has("the answer", answer, "holder-answer")
		o.lacks("the answer", answer, "critic-verdict")
		logs := o.Corpus("logs", "a")
		o.matches("the transcript", logs, `\] critic: .*critic-command`)
		if _, err := os.Stat(o.locker("edited")); err == nil {
			t.Error("the subagent edited a file")
		}
		o.billedExactly()
	}, "claude", "codex", "opencode")
}

// TestSubagentsQuestionIsAnswered uses a program's own subagent, which is offered every tool.
func TestSubagentsQuestionIsAnswered(t *testing.T) {
	onHosts(t, func(_ *testing.T, o trial) {
		o.declare(`tools: ["read"]`)
		general := map[string]string{"claude": "general-purpose", "opencode": "general"}[o.host]
		o.Model.Script(model.Delegate(general, "Write it."), model.Write(o.locker("edited"), "x\n"), model.Say("I may not."), model.Say("holder-answer"))
		o.has("the answer", o.Corpus("ask", "a", "Delegate."), "holder-answer")
		o.matches("the transcript", o.Corpus("logs", "a"), `\] [\w-]+: denied: `)
		o.lacks("the locker", o.Read(".agent/a/edited"), "x")
	}, "claude", "opencode")
}
