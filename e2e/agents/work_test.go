package agents

import (
	"strings"
	"testing"

	"corpus/internal/testkit/agents"
	"corpus/internal/testkit/model"
)

func TestClaudeMakesAndCodexReviews(t *testing.T) {
	t.Parallel()
	o := trial{Org: agents.New(t), t: t}
	o.Apply(`org: checks: ["grep -q hello greeting.txt"]
seats: builder: {role: "builder", host: "claude", duty: "Make.", reason: "A test."}
seats: reviewer: {role: "reviewer", host: "codex", duty: "Judge.", reason: "A test."}`)
	seen := make(chan model.Request, 3)
	noting := func(step model.Step) model.Step {
		return model.Decide(func(request model.Request) model.Step {
			seen <- request
			return step
		})
	}
	o.Model.Seat("builder",
		model.Shell("echo hello > greeting.txt && git add -A && git commit -m Greet"), model.Say("My first draft is in."),
		noting(model.Shell("echo hello world > greeting.txt")), model.Say("Amended."))
	o.Model.Seat("reviewer",
		model.Shell("echo mine > greeting.txt; git diff $CORPUS_BASE HEAD; cat greeting.txt"),
		noting(model.Corpus("verdict", model.Args{"verdict": "amend", "text": "It must name the world."})), model.Say("My first review is in."),
		noting(model.Corpus("verdict", model.Args{"verdict": "pass", "text": "It names the world."})), model.Say("Passed."))

	request := strings.TrimSpace(o.Corpus("do", "Greet the world", "--land"))
	if got := o.Read("greeting.txt"); got != "hello world\n" || len(seen) != 3 {
		t.Fatalf("the checkout has %q", got)
	}
	review, amendment, second := <-seen, <-seen, <-seen
	o.has("what the reviewer saw", review.Last, "+hello", "Permission denied")
	o.has("the maker's resumed conversation", amendment.Text, "My first draft is in.", "It must name the world.")
	o.lacks("the fresh review", second.Text, "My first review is in.")
	o.has("the commit", o.Run("git", "log", "-1"), "Corpus-Request: "+request, "Corpus-Maker: builder", "Corpus-Reviewer: reviewer")
	o.has("the story", o.Corpus("story", request), "revision 1: amend", "revision 1: pass", "Turns: 4")

	o.Corpus("ask", "builder", "Anything new?")
	o.lacks("the conversation at the desk", o.Model.Latest().Text, "My first draft is in.")
}
