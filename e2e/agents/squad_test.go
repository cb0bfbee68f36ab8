package agents

import (
	"slices"
	"strings"
	"testing"

	"corpus/internal/testkit"
	"corpus/internal/testkit/model"
)

// withSquad installs a squad for the seat.
func (o trial) withSquad() {
	o.Write("squads/review/squad.cue", `name: "review", lead: "lead.md"
		agents: critic: {prompt: "critic.md", description: "finds-faults", tools: ["read", "web"], skills: ["diffs"]}
		agents: thinker: {prompt: "thinker.md", tools: []}`)
	o.Write("squads/review/lead.md", "lead-prompt")
	o.Write("squads/review/critic.md", "installed-critic-prompt")
	o.Write("squads/review/thinker.md", "thinker-prompt")
	o.Write("squads/review/skills/diffs/SKILL.md", "---\nname: diffs\ndescription: skill-description\n---\nskill-body\n")
	o.Write("squads.cue", "package roster\nsquads: review: {}\n")
	o.declare(`squad: "review"`)
}

// asked returns the latest request that holds a text.
func (o trial) asked(cue string) model.Request {
	o.t.Helper()
	for _, request := range slices.Backward(o.Model.Requests()) {
		if strings.Contains(request.Text, cue) {
			return request
		}
	}
	o.t.Fatalf("no request holds %q", cue)
	return model.Request{}
}

func TestASeatGetsItsInstalledSquad(t *testing.T) {
	onHosts(t, func(_ *testing.T, o trial) {
		o.withSquad()
		o.Write("squads/review/critic.md", "edited-critic-prompt")
		// Codex does not wait for a subagent, which corpus ends with the turn.
		o.Model.Seat("a", model.Delegate("critic", "Look."), model.Decide(func(model.Request) model.Step {
			testkit.Await(o.t, "the critic is called", func() bool {
				return slices.ContainsFunc(o.Model.Requests(), func(r model.Request) bool { return strings.Contains(r.Text, "installed-critic-prompt") })
			})
			return model.Say("done")
		}))
		o.Corpus("ask", "a", "review-it")
		o.has("the seat's request", o.asked("lead-prompt").Text, "finds-faults", "diffs")
		o.lacks("the critic's request", o.asked("installed-critic-prompt").Text, "edited-critic-prompt")
	}, "claude", "codex", "opencode")
}

func TestASquadsAgentsHaveOnlyTheirTools(t *testing.T) {
	onHosts(t, func(_ *testing.T, o trial) {
		o.withSquad()
		o.Model.Seat("a", model.Delegate("critic", "Look."), model.Delegate("thinker", "Think."), model.Say("done"))
		o.Corpus("ask", "a", "review-it")
		critic := o.asked("installed-critic-prompt")
		o.has("the critic's request", critic.Text, "skill-body")
		tools := critic.Body.Get("tools.#.name").Raw
		o.has("the critic's tools", tools, "Read")
		o.lacks("the critic's tools", tools, "Bash", "Edit", "WebFetch") // The seat itself has no web.
		o.has("the transcript", o.Corpus("logs", "a"), "thinker: used")
		for _, request := range o.Model.Requests() {
			if strings.Contains(request.Text, "thinker-prompt") {
				o.t.Errorf("an agent with no tools was offered %s", request.Body.Get("tools.#.name"))
			}
		}
	}, "claude")
}

func TestAModelRevisesItsSquad(t *testing.T) {
	onHosts(t, func(_ *testing.T, o trial) {
		o.withSquad()
		o.Model.Script(model.Corpus("squad_revise", model.Args{
			"squad": "review", "feedback": "Always be brief.", "replaces": []string{"installed-critic"}, "files": model.Args{"critic.md": "Be brief.\n"},
		}), model.Say("proposed"))
		o.Corpus("ask", "a", "Always be brief. I mean it.")
		plan := o.Corpus("plan")
		o.has("the plan", plan, "feedback_revision", "untested, drafted by a", "+Be brief.")
		o.lacks("the plan", plan, "WARNING")
	})
}

func TestACampaignRunsBothArms(t *testing.T) {
	onHosts(t, func(_ *testing.T, o trial) {
		o.withSquad()
		o.Run("git", "add", "roster.cue")
		o.Run("git", "commit", "-qm", "start")
		o.Write("better/lead.md", "candidate-lead")
		o.Write("campaign.cue", `squad: "review", seat: "a", opportunity: "Do it.", mayChange: ["lead.md"], minEffect: 0.1, repetitions: 1
			budget: tokens: 1M, cases: one: prompt: "the-task", scorers: made: check: "test -e made"`)
		o.Model.When("candidate-lead", model.Shell("touch made"), model.Say("made"))
		id := strings.TrimSpace(o.Corpus("campaign", "freeze", "campaign.cue"))
		o.Corpus("campaign", "prepare", id, "--from", "better")
		report := strings.Join(strings.Fields(o.Corpus("campaign", "evaluate", id)), " ")
		o.has("the report", report, "one yes 1/1 0.000 1.000 +1.000", "inconclusive")
		o.lacks("the report", report, "Blocker")
		o.lacks("the candidate's conversation", o.asked("candidate-lead").Text, "lead-prompt")
		o.billedExactly()
	})
}
