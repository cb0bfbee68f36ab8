package cluster

import (
	"fmt"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"corpus/internal/testkit"
	"corpus/internal/testkit/postgres"
)

func TestASquadRevisionTravelsThroughTheRemote(t *testing.T) {
	t.Parallel()
	const prompt = "squads/review/critic.md"
	cluster, a, b, c := three(t, roster)
	a.Write("squads/review/squad.cue", `name: "review", agents: critic: prompt: "critic.md"`)
	a.Write(prompt, "first\n")
	a.Write("roster.cue", roster+`squads: review: {}, seats: sb: squad: "review"`)
	a.Corpus("apply", "--yes")
	a.Run("sh", "-c", "git add roster.cue squads && git commit -qm Squad && git push -q origin main")
	revise := func(text string) {
		a.Write("draft/critic.md", text)
		a.Corpus("squad", "revise", "review", "--feedback", "Change it.", "--from", "draft")
		has(t, a.Corpus("plan"), "pushes it to main on origin")
		a.Corpus("apply", "--yes")
	}
	pushed := func() string { return a.Run("git", "-C", cluster.Remote, "show", "main:"+prompt) }
	b.Corpus("sync")
	c.Corpus("sync")

	// The remote's branch has moved, and the operator's own work stays where it is.
	a.Write("notes.txt", "mine\n")
	a.Run("git", "add", "notes.txt")
	a.Write("squads/review/.critic.md.swp", "unsaved\n")
	revise("second\n")
	if files := a.Run("git", "-C", cluster.Remote, "ls-tree", "-r", "main", "squads"); strings.Contains(files, ".swp") {
		t.Errorf("an editor's file was pushed:\n%s", files)
	}
	a.Run("rm", "squads/review/.critic.md.swp")
	if status := a.Run("git", "status", "--porcelain", "notes.txt", "squads"); pushed() != "second\n" || status != "A  notes.txt\n" {
		t.Fatalf("the remote has %q, and the status is %q", pushed(), status)
	}
	has(t, c.Corpus("ask", "sb", "cat $CORPUS_SQUAD/critic.md"), "second")
	has(t, b.Corpus("plan"), "holds a revision that has been replaced")
	b.Write("draft/critic.md", "from behind\n")
	waiting := strings.TrimSpace(b.Corpus("squad", "revise", "review", "--feedback", "Change it.", "--from", "draft"))
	if plan := b.Corpus("plan"); strings.Count(plan, "holds a revision that has been replaced") != 2 {
		t.Errorf("a folder that is only behind should be said to be so:\n%s", plan)
	}
	b.Corpus("squad", "withdraw", waiting)
	b.Corpus("sync")
	b.Corpus("plan", "--check")

	// An edit that someone has pushed is not overwritten.
	c.Corpus("sync")
	c.Write(prompt, "an edit\n")
	c.Run("sh", "-c", "git commit -qam Edit && git push -q origin main")
	revise("third\n")
	if inbox := b.Corpus("inbox"); pushed() != "an edit\n" || !strings.Contains(inbox, "origin has other edits to it") {
		t.Errorf("the remote has %q, and the operator is told:\n%s", pushed(), inbox)
	}
}

func TestOnlyTheSignedRevisionOfASquadIsWritten(t *testing.T) {
	t.Parallel()
	cluster := testkit.NewCluster(t, roster, "a")
	a := cluster.Machines["a"]
	a.Write("squads/review/squad.cue", `name: "review", agents: critic: prompt: "critic.md"`)
	a.Write("squads/review/critic.md", "first\n")
	a.Write("roster.cue", roster+`squads: review: {}, seats: sa: squad: "review"`)
	a.Corpus("apply", "--yes")
	a.Write("draft/critic.md", "second\n")
	proposed := a.Corpus("squad", "revise", "review", "--feedback", "Change it.", "--from", "draft", "--json")
	postgres.Exec(t, cluster.URL, fmt.Sprintf(`INSERT INTO intents (action, kind, machine, target, body)
		VALUES ('x', 'write-squad', 'a', 'squads/review', '{"checkout":".","before":%q,"after":%q}')`,
		gjson.Get(proposed, "before").String(), gjson.Get(proposed, "after").String()))
	has(t, a.Corpus("ask", "sa", "cat $CORPUS_SQUAD/critic.md"), "first")
	if prompt := a.Read("squads/review/critic.md"); prompt != "first\n" {
		t.Errorf("the folder holds %q", prompt)
	}
}
