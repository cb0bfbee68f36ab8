package cluster

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"corpus/internal/testkit"
	"corpus/internal/testkit/postgres"
	"corpus/reconciler"
)

// It follows the steps of docs/machines.md.
func TestFromOneMachineToTwoAndBack(t *testing.T) {
	t.Parallel()
	url := postgres.New(t).Database(t)
	withURL := func(o *testkit.Org, command string) string {
		return o.Run("sh", "-c", `echo "$0" | corpus state `+command, url)
	}
	const one = `
org: name: "o"
hosts: local: plugin: "exec"
seats: [string]: {duty: "d", reason: "r", host: "local", options: command: ["sh"]}
seats: first: {}
`
	laptop := testkit.New(t)
	remote := laptop.AddRemote()
	laptop.Write("roster.cue", one)
	laptop.Corpus("apply", "--yes")
	laptop.Corpus("ask", "first", "echo kept | tee scratch/note")
	laptop.Corpus("finding", "add", "The gasket leaks")
	refused(t, laptop, "an organisation of its own", "env", "CORPUS_STATE="+url, "corpus", "status")
	laptop.Corpus("up")
	refused(t, laptop, "corpus down", "env", "CORPUS_STATE="+url, "corpus", "state", "move", "postgres")
	laptop.Corpus("down")
	history := laptop.Corpus("history", "--json")
	has(t, withURL(laptop, "move postgres"), "verified")
	has(t, laptop.Corpus("history", "--json"), history)
	has(t, laptop.Corpus("search", "gaskets"), "leaks")

	laptop.Corpus("up", "--machine", "laptop")
	laptop.Write("roster.cue", one+"machines: {laptop: {}, tower: {}}\nseats: {first: machine: \"laptop\", second: machine: \"tower\"}\n")
	laptop.Corpus("apply", "--yes")
	laptop.Run("sh", "-c", "git add roster.cue && git commit -qm Grow && git push -q origin main")
	has(t, laptop.Corpus("ask", "first", "cat scratch/note"), "kept")
	tower := testkit.Clone(t, remote)
	withURL(tower, "join")
	tower.Corpus("up", "--machine", "tower")
	has(t, laptop.Corpus("ask", "second", "pwd"), tower.Dir)

	laptop.Corpus("down")
	refused(t, laptop, "corpus down", "corpus", "state", "move", "sqlite")
	tower.Corpus("down")
	has(t, laptop.Corpus("state", "move", "sqlite"), "Next: `corpus up`")
	has(t, laptop.Corpus("logs", "second"), tower.Dir)
	has(t, laptop.Corpus("ask", "first", "cat scratch/note"), "kept")
	refused(t, tower, "has moved out", "corpus", "status")
	must(t, os.RemoveAll(tower.State()))
}

func TestNoMachineRunsWhatWasNotSignedAndABackupMendsIt(t *testing.T) {
	t.Parallel()
	cluster, a, b, c := three(t, roster)
	backup := filepath.Join(t.TempDir(), "backup.db")
	a.Corpus("send", "sc", "sleep 600")
	a.AwaitStatus("sc", reconciler.Working)
	a.Corpus("state", "backup", backup)
	for _, edit := range []string{
		`UPDATE confirmed SET body = replace(body, '"sh"', '"true"') WHERE name = 'sb'`,
		`UPDATE receipts SET body = replace(body, '"sh"', '"true"') WHERE target = 'sb'`,
	} {
		postgres.Exec(t, cluster.URL, edit)
		refused(t, b, "cannot verify the seat sb", "corpus", "ask", "sb", "true")
	}
	has(t, a.Corpus("state", "restore", backup, "--yes"), "paused")
	a.Corpus("resume")
	has(t, c.Corpus("ask", "sb", "echo $CORPUS_SEAT"), "sb")
	has(t, a.Corpus("ask", "sc", "pwd"), c.Dir)
	if !b.Status().Loop.Running {
		t.Error("a loop did not outlast the restore")
	}
	for _, o := range cluster.Machines {
		o.ForgiveSupervisors()
	}
}

func TestWhatAKilledSupervisorCouldNotReportIsCountedOnce(t *testing.T) {
	t.Parallel()
	cluster := testkit.NewCluster(t, roster, "a")
	a := cluster.Machines["a"]
	a.Corpus("send", "sa", `touch begun; until test -e go; do sleep 0.05; done; echo '{"corpus":"usage","usd":0.25}'; sleep 600`)
	a.Corpus("send", "sa", "echo next >next")
	a.AwaitStatus("sa", reconciler.Working)
	testkit.Await(t, "the prompt is stored", func() bool { return strings.Contains(a.Corpus("logs", "sa"), "touch begun") })
	supervisor := a.Seat("sa").Supervisor
	must(t, cluster.Server.Crash())
	a.Write(desk("sa", "go"), "")
	testkit.Await(t, "the spend is on disk", func() bool {
		return strings.Contains(a.Run("sh", "-c", "cat .git/corpus/unreported/*.json || true"), `"usd":0.25`)
	})
	must(t, syscall.Kill(supervisor, syscall.SIGKILL))
	if a.Read(desk("sa", "next")) != "" {
		t.Error("a turn started with no database")
	}
	must(t, cluster.Server.Start())
	testkit.Await(t, "the next turn is taken", func() bool { return a.Read(desk("sa", "next")) != "" })
	if spent := a.Seat("sa").Spent; spent.USD != 0.25 || spent.Turns != 2 {
		t.Errorf("it has spent %+v", spent)
	}
}

func TestARecoveredKeyCountsOnlyWhereTheOperatorSaysSo(t *testing.T) {
	t.Parallel()
	_, a, b, c := three(t, roster)
	a.Corpus("key", "new", "plain")
	recovery := a.Terminal("key", "recover")
	recovery.Expect("Stop trusting")
	recovery.Type("y\n")
	recovery.Exits(0)
	a.Write("roster.cue", roster+`seats: late: machine: "b"`)
	a.Corpus("apply", "--yes")
	refused(t, b, "corpus state join", "corpus", "status")
	b.Corpus("state", "join")
	has(t, a.Corpus("ask", "late", "pwd"), b.Dir)
	a.AwaitStatus("sc", reconciler.Asleep)
	a.Corpus("send", "sc", "echo >ran")
	testkit.Await(t, "the third machine refuses", func() bool { return strings.Contains(c.Read(".git/corpus/reconcile.log"), "cannot verify") })
	if c.Read(desk("sc", "ran")) != "" {
		t.Error("it has run a turn")
	}
	c.Corpus("state", "join")
	testkit.Await(t, "it has run the turn", func() bool { return c.Read(desk("sc", "ran")) != "" })
}

func TestEachMessageIsOneTurnHoweverOftenTheDatabaseCrashes(t *testing.T) {
	t.Parallel()
	const each, crashes = 20, 4
	cluster, a, _, _ := three(t, roster)
	a.Corpus("pause")
	want := ""
	for i := range each {
		want += fmt.Sprintln(i)
		for name := range cluster.Machines {
			a.Corpus("send", "s"+name, fmt.Sprintf(`echo %d >>turns; echo '{"corpus":"usage","tokens":1}'`, i))
		}
	}
	a.Corpus("resume")
	for i := range crashes {
		testkit.Await(t, "more turns are taken", func() bool { return strings.Count(a.Read(desk("sa", "turns")), "\n") > i*each/crashes })
		must(t, cluster.Server.Crash())
		must(t, cluster.Server.Start())
	}
	for name, o := range cluster.Machines {
		testkit.Await(t, "all are answered", func() bool { seat := a.Seat("s" + name); return seat.Queued == 0 && seat.Run == "" })
		if turns, spent := o.Read(desk("s"+name, "turns")), a.Seat("s"+name).Spent; turns != want || spent.Turns != each || spent.Tokens != each {
			t.Errorf("machine %s took the turns %q, and spent %+v", name, turns, spent)
		}
	}
	for _, o := range cluster.Machines {
		o.ForgiveSupervisors()
	}
}

func TestABackupReplacesALostDatabase(t *testing.T) {
	t.Parallel()
	cluster, a, b, c := three(t, roster)
	backup := filepath.Join(t.TempDir(), "backup.db")
	c.Corpus("state", "backup", backup)
	url := cluster.Server.Database(t)
	for _, o := range cluster.Machines {
		o.Corpus("down")
		o.Env = append(o.Env, "CORPUS_STATE="+url)
	}
	refused(t, b, "corpus state restore", "corpus", "status")
	a.Corpus("state", "restore", backup, "--yes")
	b.Corpus("up")
	a.Corpus("resume")
	has(t, a.Corpus("ask", "sb", "pwd"), b.Dir)
}
