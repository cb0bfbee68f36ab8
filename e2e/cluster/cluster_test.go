// Package cluster tests one organisation on several machines, through the built binaries:
// real loops and clones, one bare remote and one real PostgreSQL. `make test-cluster` runs it.
package cluster

import (
	"os"
	"strings"
	"syscall"
	"testing"

	"github.com/tidwall/gjson"

	"corpus/internal/testkit"
	"corpus/reconciler"
)

func TestMain(m *testing.M) { testkit.Main(m) }

// roster has a seat that runs its prompt on each of three machines. The maker and the
// reviewer each note their turn in their desk, and wait there for the file "go".
const roster = `
org: {name: "o", checks: ["test -s made.txt"], budget: turns: 100}
hosts: local: {plugin: "exec", env: ["CORPUS_STATE"]}
machines: {a: {}, b: {}, c: {}}
seats: [string]: {duty: "d", reason: "r", host: "local", options: command: *["sh"] | [...string]}
seats: {sa: machine: "a", sb: machine: "b", sc: machine: "c"}
_wait: "echo '{\"corpus\":\"usage\",\"usd\":0.25}'; git rev-parse HEAD >>$CORPUS_DESK/turns; until test -e $CORPUS_DESK/go; do sleep 0.05; done; echo '{\"corpus\":\"usage\",\"usd\":0.25}';"
seats: maker: {machine: "a", role: "builder", options: command: ["sh", "-c", _wait + "echo made >>made.txt"]}
seats: judge: {machine: "b", role: "reviewer", options: command: ["sh", "-c", _wait + "corpus verdict pass fine"]}
`

func three(t *testing.T, roster string) (cluster *testkit.Cluster, a, b, c *testkit.Org) {
	t.Helper()
	cluster = testkit.NewCluster(t, roster, "a", "b", "c")
	return cluster, cluster.Machines["a"], cluster.Machines["b"], cluster.Machines["c"]
}

func desk(seat, file string) string { return ".agent/workertables/" + seat + "/" + file }

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func has(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Fatalf("%q is not in:\n%s", part, text)
		}
	}
}

// refused checks that a command fails, and says why.
func refused(t *testing.T, o *testkit.Org, why, program string, args ...string) {
	t.Helper()
	output, err := o.Command(program, args...).CombinedOutput()
	if has(t, string(output), why); err == nil {
		t.Fatalf("%s %q succeeded", program, args)
	}
}

func startJob(o *testkit.Org) (request string) {
	request = o.Request("Make it", "made.txt")
	o.Corpus("job", "start", request)
	return request
}

func TestAJobLandsOnceThroughAKilledLoopAndARestartedDatabase(t *testing.T) {
	t.Parallel()
	cluster, a, b, c := three(t, roster)
	request := startJob(c)
	testkit.Await(t, "the maker has spent", func() bool { return c.Seat("maker").Spent.USD == 0.25 })

	// The maker spends again and finishes while it has neither a loop nor a database.
	must(t, syscall.Kill(a.Status().Loop.PID, syscall.SIGKILL))
	c.AwaitStatus("maker", reconciler.Unknown)
	must(t, cluster.Server.Crash())
	a.Write(desk("maker", "go"), "")
	testkit.Await(t, "the spend is on disk", func() bool {
		kept, _ := os.ReadDir(a.State("unreported"))
		return len(kept) > 0
	})
	must(t, cluster.Server.Start())

	// The reviewer gives its verdict across a second restart.
	testkit.Await(t, "the review has begun", func() bool { return b.Read(desk("judge", "turns")) != "" })
	must(t, cluster.Server.Crash())
	b.Write(desk("judge", "go"), "")
	must(t, cluster.Server.Start())
	c.AwaitPhase("passed")
	a.Corpus("up")

	// The third machine has seen nothing of the job, and the remote's branch moves as it pushes.
	b.Run("sh", "-c", "echo other >other.txt && git add other.txt && git commit -qm Other")
	c.Write(".git/hooks/pre-push", "#!/bin/sh\nrm $0; unset GIT_DIR; git -C "+b.Dir+" push -q origin main\n")
	c.Run("chmod", "+x", ".git/hooks/pre-push")
	c.Corpus("land", request)
	a.Corpus("land", request)
	if log := c.Run("git", "-C", cluster.Remote, "log", "--format=%s", "main"); log != "Make it\nOther\nDeclare\nStart\n" || c.Read("made.txt") != "made\n" {
		t.Errorf("the remote has %q, and the lander's checkout %q", log, c.Read("made.txt"))
	}
	sealed := a.Run("git", "for-each-ref", "--format=%(objectname)", "refs/corpus/candidates")
	if made, reviewed := a.Read(desk("maker", "turns")), b.Read(desk("judge", "turns")); strings.Count(made, "\n") != 1 || reviewed != sealed {
		t.Errorf("made at %q, sealed %q, reviewed %q", made, sealed, reviewed)
	}
	for _, seat := range []string{"maker", "judge"} {
		if spent := b.Seat(seat).Spent; spent.USD != 0.5 || spent.Turns != 1 {
			t.Errorf("%s has spent %+v", seat, spent)
		}
	}
	left := a.Run("ls", ".corpus/jobs")
	startJob(b)
	testkit.Await(t, "the landed job's trees have gone", func() bool { return !strings.Contains(a.Run("ls", ".corpus/jobs"), left) })
	for _, o := range cluster.Machines {
		o.ForgiveSupervisors()
	}
}

func TestAChangeThatWasPushedForReviewIsSeenToLandFromAnotherMachine(t *testing.T) {
	t.Parallel()
	cluster, a, b, c := three(t, strings.Replace(roster, `name: "o"`, `name: "o", landing: remote: "origin"`, 1))
	a.Write(desk("maker", "go"), "")
	b.Write(desk("judge", "go"), "")
	request := startJob(a)
	a.AwaitPhase("passed")
	b.Corpus("land", request)
	a.Run("sh", "-c", `cd "$0" && git update-ref refs/heads/main $(git for-each-ref --format='%(objectname)' refs/heads/corpus)`, cluster.Remote)
	c.Corpus("land", request)
	has(t, c.Corpus("request", "list", "--all", "--json"), `"status": "landed"`)
}

func TestTheLiveViewsFollowASeatOnAnotherMachine(t *testing.T) {
	t.Parallel()
	_, a, _, c := three(t, roster)
	logs, attach := c.Terminal("logs", "-f", "sb"), a.Terminal("attach", "sb")
	attach.Expect("asleep")
	attach.Type("echo li''ve; sleep 600\r")
	attach.Expect("live")
	logs.Expect("live")
	attach.Type("/interrupt\r")
	attach.Expect("interrupted")
	attach.Type("\x04")
	attach.Exits(0)
	logs.Type("\x03")
	ui := c.UI()
	has(t, ui.Get("/seats/sb"), "sb")
	has(t, ui.Get("/"), "sa", "sb", "sc")
}

func TestOneBudgetHoldsAcrossTheMachines(t *testing.T) {
	t.Parallel()
	cluster, a, _, _ := three(t, strings.Replace(roster, "turns: 100", "turns: 7", 1))
	a.Corpus("pause")
	for range 4 {
		for name := range cluster.Machines {
			a.Corpus("send", "s"+name, "echo >>turns")
		}
	}
	a.Corpus("resume")
	taken, queued := 0, 0
	for name := range cluster.Machines {
		a.AwaitStatus("s"+name, reconciler.OverBudget)
	}
	for name, o := range cluster.Machines {
		testkit.Await(t, "its run has ended", func() bool { return a.Seat("s"+name).Run == "" })
		taken, queued = taken+len(o.Read(desk("s"+name, "turns"))), queued+a.Seat("s"+name).Queued
	}
	if taken != 7 || queued != 5 {
		t.Errorf("%d turns were taken, and %d wait", taken, queued)
	}
}

func TestEverySeatIsReachedFromAnyMachineAndNoneSeesTheURL(t *testing.T) {
	t.Parallel()
	cluster, a, b, c := three(t, roster)
	has(t, a.Corpus("ask", "sb", "pwd"), b.Dir)
	has(t, c.Corpus("logs", "sb"), b.Dir)
	if a.Read(desk("sb", "AGENTS.md")) != "" || b.Read(desk("sb", "AGENTS.md")) == "" {
		t.Error("the desk is not on its own machine alone")
	}
	b.Corpus("state", "join")
	seen := a.Corpus("ask", "sb", `env; corpus status --json; grep -ras . "$HOME/.config/corpus/stores" "$CORPUS_PROJECT/.git/corpus"; echo looked`)
	if has(t, seen, "CORPUS_SEAT=sb", "site.json", "looked"); strings.Contains(seen, cluster.Server.Password) {
		t.Error("the seat has seen the password")
	}

	a.Corpus("send", "sc", "sleep 600")
	b.AwaitStatus("sc", reconciler.Working)
	has(t, b.Corpus("stop", "sc"), "Stopped")

	refused(t, b, "already running", "corpus-reconcile", "--machine", "b")
	guest := cluster.Clone(t)
	refused(t, guest, "another clone is machine b", "corpus-reconcile", "--machine", "b")
	refused(t, guest, "not one of the organisation's machines", "corpus-reconcile")
	refused(t, guest, `no machine "d"`, "corpus", "up", "--machine", "d")
	has(t, guest.Corpus("ask", "sa", "pwd"), a.Dir)

	stranger := testkit.New(t)
	stranger.Run("sh", "-c", "rm -rf .git && git init -q")
	refused(t, stranger, "another repository", "env", "CORPUS_STATE="+cluster.URL, "corpus", "status")

	// Another machine confirms once its operator's key is trusted.
	trusted := roster + `operators: second: "` + strings.TrimSpace(b.Corpus("key")) + "\"\n"
	a.Write("roster.cue", trusted)
	a.Corpus("apply", "--yes")
	b.Write("roster.cue", trusted+`seats: late: machine: "c"`)
	b.Corpus("apply", "--yes")
	has(t, a.Corpus("ask", "late", "pwd"), c.Dir)
}

func TestASilentMachineKeepsItsSeatsAndLeasesUntilItIsGone(t *testing.T) {
	t.Parallel()
	cluster, a, _, c := three(t, roster)
	request := startJob(c)
	c.AwaitStatus("maker", reconciler.Working)
	refused(t, c, "is not silent", "corpus", "machine", "gone", "a", "--yes")
	supervisor := a.Seat("maker").Supervisor
	must(t, syscall.Kill(a.Status().Loop.PID, syscall.SIGKILL))
	must(t, syscall.Kill(supervisor, syscall.SIGSTOP))
	c.AwaitStatus("maker", reconciler.Unknown)
	has(t, c.Corpus("machine", "list"), "silent")
	refused(t, c, "machine a is silent", "corpus", "ask", "sa", "true")
	refused(t, c, "keeps its lease", "corpus", "job", "cancel", request)
	refused(t, c, "keeps its lease", "corpus", "withdraw", request)
	refused(t, c, "--yes", "corpus", "machine", "gone", "a")

	has(t, c.Corpus("machine", "gone", "a", "--yes"), "1 run")
	c.Corpus("job", "cancel", request)
	heir := cluster.Clone(t)
	heir.Corpus("up", "--machine", "a")
	must(t, syscall.Kill(supervisor, syscall.SIGCONT))
	must(t, syscall.Kill(supervisor, syscall.SIGTERM))
	testkit.Await(t, "the old supervisor has ended", func() bool { return syscall.Kill(supervisor, 0) != nil })
	has(t, a.Corpus("ask", "sa", "pwd"), heir.Dir)
	refused(t, a, "another clone is machine a", "corpus", "up", "--machine", "a")
}

func TestASeatMovesWithItsBatonAndObligations(t *testing.T) {
	t.Parallel()
	_, a, b, c := three(t, roster)
	c.Corpus("ask", "sb", "echo old >scratch/note")
	c.Corpus("obligation", "add", "sb", "Feed the cat", "--done-when", "it purrs")
	c.Write("baton.md", "The key is under the mat.\n")
	c.Corpus("retire", "sb", "--baton", "baton.md", "--empty-chair")

	a.Write("roster.cue", strings.Replace(roster, `sb: machine: "b"`, `sb: machine: "c"`, 1))
	plan := gjson.Get(a.Corpus("plan", "--json"), "actions")
	has(t, plan.Get("#.kind").Raw, `["evict","spawn"]`)
	half, _ := a.Command("corpus", "confirm", plan.Get("0.id").String()).CombinedOutput()
	has(t, string(half), "needs")
	a.Corpus("apply", "--yes")

	has(t, a.Corpus("ask", "sb", "pwd; ls scratch"), c.Dir)
	has(t, c.Corpus("brief", "sb"), "under the mat", "Feed the cat")
	testkit.Await(t, "the old desk is archived", func() bool { return b.Read(desk("sb", "scratch/note")) == "" })
	has(t, b.Run("sh", "-c", "find .git/corpus -name note -exec cat {} +"), "old")
	a.Corpus("plan", "--check")

	startJob(a)
	a.Write("roster.cue", strings.Replace(a.Read("roster.cue"), `maker: {machine: "a"`, `maker: {machine: "c"`, 1))
	has(t, a.Corpus("plan"), "has trees on a")
}

func TestTheLoopsSyncTheLockers(t *testing.T) {
	t.Parallel()
	cluster, a, b, c := three(t, strings.Replace(roster, `name: "o"`, `name: "o", syncEvery: "1s"`, 1))
	for name := range cluster.Machines {
		a.Corpus("ask", "s"+name, `echo from `+name+` >"$CORPUS_LOCKER/reports/news.md"`)
	}
	for _, o := range []*testkit.Org{a, b, c} {
		for name := range cluster.Machines {
			testkit.Await(t, "a report has arrived", func() bool { return o.Read(".agent/s"+name+"/reports/news.md") == "from "+name+"\n" })
		}
	}
}
