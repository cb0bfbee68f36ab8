package cluster

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"

	"corpus/internal/proc"
	"corpus/internal/testkit"
	"corpus/internal/testkit/postgres"
	"corpus/reconciler"
)

func TestUnsealedWorkIsNotLeftOnAnotherMachine(t *testing.T) {
	t.Parallel()
	_, a, _, _ := three(t, roster+`seats: spare: {machine: "c", role: "builder"}`)
	request := startJob(a)
	testkit.Await(t, "the maker is at work", func() bool { return a.Read(desk("maker", "turns")) != "" })
	a.Corpus("stop", "maker")
	a.AwaitPhase("parked")
	refused(t, a, "unsealed work on machine a", "corpus", "job", "start", request, "--hands", "spare")
	a.Corpus("job", "start", request)
}

func TestNoSeatLeavesASilentMachineUntilItIsGone(t *testing.T) {
	t.Parallel()
	_, a, b, c := three(t, roster)
	must(t, syscall.Kill(b.Status().Loop.PID, syscall.SIGKILL))
	a.AwaitStatus("sb", reconciler.Unknown)
	a.Write("roster.cue", strings.Replace(roster, `sb: machine: "b"`, `sb: machine: "c"`, 1))
	has(t, a.Corpus("plan"), "BLOCKED", "machine b is silent")
	a.Corpus("machine", "gone", "b", "--yes")
	a.Corpus("apply", "--yes")
	has(t, a.Corpus("ask", "sb", "pwd"), c.Dir)
}

func TestAnUndeclaredJobKeepsItsLeaseOnASilentMachine(t *testing.T) {
	t.Parallel()
	_, a, _, c := three(t, roster+`seats: spare: {machine: "c", role: "builder"}`)
	a.Write("roster.cue", a.Read("roster.cue")+"\noperators: second: \""+strings.TrimSpace(c.Corpus("key"))+"\"\n")
	declared := a.Read("roster.cue")
	a.Write("roster.cue", declared+`goals: g: {title: "G", doneWhen: "d", blueprints: b: {title: "B", parts: p: {title: "P", request: {doneWhen: "d", scope: ["made.txt"]}}}}`)
	a.Corpus("apply", "--yes")
	a.Corpus("job", "start", "g/b/p", "--hands", "maker", "--eyes", "judge")
	testkit.Await(t, "the maker has spent", func() bool { return c.Seat("maker").Spent.USD == 0.25 })
	supervisor := a.Seat("maker").Supervisor
	must(t, syscall.Kill(a.Status().Loop.PID, syscall.SIGKILL))
	must(t, syscall.Kill(supervisor, syscall.SIGKILL))
	c.AwaitStatus("maker", reconciler.Unknown)

	c.Write("roster.cue", declared)
	c.Corpus("apply", "--yes")
	request := c.Request("Again", "made.txt")
	start := []string{"job", "start", request, "--hands", "spare", "--eyes", "judge"}
	refused(t, c, "keeps its lease", "corpus", start...)
	if has(t, c.Corpus("when", request), "cannot start", "keeps its lease"); strings.Contains(c.Corpus("ready"), request) {
		t.Error("a request that cannot start is listed as ready")
	}
	a.Corpus("up")
	testkit.Await(t, "the run has ended", func() bool { return a.Seat("maker").Run == "" })
	has(t, c.Corpus("ready"), request)
	c.Corpus(start...)
}

func TestASeatOnAnotherMachineGetsTheInstalledSquad(t *testing.T) {
	t.Parallel()
	_, a, _, _ := three(t, roster)
	a.Write("roster.cue", roster+"squads: crew: {}\nseats: sb: squad: \"crew\"\n")
	a.Write("squads/crew/squad.cue", "name: \"crew\"\nagents: critic: prompt: \"critic.md\"\n")
	for _, prompt := range []string{"Be kind.", "Be brief."} {
		a.Write("squads/crew/critic.md", prompt+"\n")
		a.Corpus("apply", "--yes")
		has(t, a.Corpus("ask", "sb", "cat $CORPUS_SQUAD/critic.md"), prompt)
	}
}

func TestDownStopsEverythingWithNoDatabaseAndLosesNoSpend(t *testing.T) {
	t.Parallel()
	for name, outage := range map[string]func(*postgres.Server) (mend func() error, err error){
		"it refuses":      func(s *postgres.Server) (func() error, error) { return s.Start, s.Crash() },
		"it says nothing": (*postgres.Server).Freeze,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			downDuring(t, outage)
		})
	}
}

func downDuring(t *testing.T, outage func(*postgres.Server) (mend func() error, err error)) {
	t.Helper()
	cluster := testkit.NewCluster(t, roster+`seats: sx: machine: "a"`, "a")
	a := cluster.Machines["a"]
	// It spends twice during the outage. Its supervisor is still waiting to report the first.
	const spend = `echo '{"corpus":"usage","usd":0.25}';`
	a.Corpus("send", "sa", `setsid sleep 600 >/dev/null 2>&1 & echo $! $$ >pids; until test -e go; do sleep 0.05; done;`+spend+spend+`echo >spent; sleep 600`)
	a.Corpus("send", "sa", "echo >next")
	a.Corpus("send", "sx", "echo $$ >pids; sleep 600")
	testkit.Await(t, "both are at work", func() bool { return a.Read(desk("sa", "pids")) != "" && a.Read(desk("sx", "pids")) != "" })
	testkit.Await(t, "the prompt is stored", func() bool { return strings.Contains(a.Corpus("logs", "sa"), "setsid") })
	orphaner := a.Seat("sx").Supervisor
	pids := strings.Fields(fmt.Sprint(a.Read(desk("sa", "pids")), a.Read(desk("sx", "pids")), a.Status().Loop.PID, a.Seat("sa").Supervisor))
	mend, err := outage(cluster.Server)
	must(t, err)
	mend = sync.OnceValue(mend)
	defer func() { _ = mend() }()
	must(t, syscall.Kill(orphaner, syscall.SIGKILL))
	a.Write(desk("sa", "go"), "")
	testkit.Await(t, "it has spent", func() bool { return a.Read(desk("sa", "spent")) != "" })

	output, err := a.Command("corpus", "down").CombinedOutput()
	has(t, string(output), "Stopped 1 run", "cannot be reached")
	must(t, err)
	for _, pid := range pids {
		if n, _ := strconv.Atoi(pid); alive(n) {
			t.Errorf("process %s of %q is left", pid, pids)
		}
	}
	must(t, mend())
	if seat := a.Seat("sa"); seat.Spent.USD != 0.5 || seat.Spent.Turns != 1 || seat.Run != "" || seat.Queued != 1 {
		t.Errorf("afterwards the seat is %+v", seat)
	}
	a.Corpus("up")
	testkit.Await(t, "the next turn is taken", func() bool { return a.Read(desk("sa", "next")) != "" })
	if spent := a.Seat("sa").Spent; spent.USD != 0.5 {
		t.Errorf("it has spent %+v", spent)
	}
	a.ForgiveSupervisors()
}

func alive(pid int) bool {
	process, err := proc.Find(pid)
	return err == nil && process.Presence() == proc.Present
}

func TestACopyOfAMachineIsAGuestAndAMovedOneKeepsItsName(t *testing.T) {
	t.Parallel()
	_, a, b, _ := three(t, roster)
	a.Corpus("send", "sb", "until test -e go; do sleep 0.05; done; echo >done")
	a.AwaitStatus("sb", reconciler.Working)
	before := b.Seat("sb")
	copied, moved := filepath.Join(testkit.TempDir(t), "copy"), filepath.Join(testkit.TempDir(t), "moved")
	b.Run("cp", "-r", b.Dir, copied)
	has(t, b.Corpus("-C", copied, "down"), "Stopped 0 runs")
	refused(t, b, "another clone is machine b", "corpus", "-C", copied, "up", "--machine", "b")
	if now := b.Seat("sb"); now.Run != before.Run || now.Status != reconciler.Working || !b.Status().Loop.Running {
		t.Fatalf("the copy has disturbed the original, whose seat is %+v", now)
	}
	b.Write(desk("sb", "go"), "")
	testkit.Await(t, "the turn has ended", func() bool { return b.Read(desk("sb", "done")) != "" })

	b.Corpus("down")
	must(t, os.Rename(b.Dir, moved))
	b.Dir = moved
	b.Corpus("up")
	has(t, a.Corpus("ask", "sb", "pwd; ls"), moved, "done")

	// Its loop ends with the repository, even if corpus's own folder is left.
	loop := b.Status().Loop.PID
	must(t, os.Remove(filepath.Join(moved, ".git", "HEAD")))
	a.Corpus("send", "sb", "true")
	testkit.Await(t, "the loop has ended", func() bool { return !alive(loop) })
}

func TestTheLoopOfAMachineThatIsDeclaredGoneEndsWhenItComesBack(t *testing.T) {
	t.Parallel()
	cluster, a, b, _ := three(t, roster)
	loop := b.Status().Loop.PID
	// A restart of the database ends the frozen loop's session, as a long silence would.
	must(t, syscall.Kill(loop, syscall.SIGSTOP))
	must(t, errors.Join(cluster.Server.Crash(), cluster.Server.Start()))
	a.Corpus("machine", "gone", "b", "--yes")
	a.Corpus("send", "sb", "echo >ran")
	must(t, syscall.Kill(loop, syscall.SIGCONT))
	testkit.Await(t, "the loop has ended", func() bool { return !alive(loop) })
	has(t, b.Read(".git/corpus/reconcile.log"), "declared gone")
	if seat := a.Seat("sb"); seat.Queued != 1 || b.Read(desk("sb", "ran")) != "" {
		t.Errorf("it has taken a turn: %+v", seat)
	}
}

func TestAJobIsParkedWhenItsHeirCannotReachItsUnsealedWork(t *testing.T) {
	t.Parallel()
	const seats = `seats: {spare: {machine: "c", role: "builder"}, near: {machine: "a", options: command: ["sh", "-c", "test -e half && echo made >made.txt && rm half"]}}` + "\n"
	_, a, b, c := three(t, roster+seats+`seats: leaver: {machine: "a", reportsTo: "spare", options: command: ["sh", "-c", "echo >half; echo >$CORPUS_DESK/begun; sleep 600"]}`)
	b.Write(desk("judge", "go"), "")
	request := c.Request("Make it", "made.txt", "--hands", "leaver", "--eyes", "judge")
	c.Corpus("job", "start", request)
	testkit.Await(t, "the maker is at work", func() bool { return a.Read(desk("leaver", "begun")) != "" })

	a.Write("roster.cue", roster+seats)
	has(t, a.Corpus("apply", "--yes"), "leaver")
	c.AwaitPhase("parked")
	has(t, c.Corpus("job", "list", "--json"), "unsealed work on machine a", `"hands": "spare"`)
	c.Corpus("job", "start", request, "--hands", "near")
	c.AwaitPhase("passed")
}

func TestWhatAMachineKeptIsCountedOnceEvenAfterItWasDeclaredGone(t *testing.T) {
	t.Parallel()
	cluster, a, b, _ := three(t, roster)
	b.Corpus("send", "sb", `until test -e go; do sleep 0.05; done; echo '{"corpus":"usage","usd":0.25}'; echo >spent; sleep 600`)
	testkit.Await(t, "the prompt is stored", func() bool { return strings.Contains(a.Corpus("logs", "sb"), "until test") })
	must(t, cluster.Server.Crash())
	b.Write(desk("sb", "go"), "")
	testkit.Await(t, "it has spent", func() bool { return b.Read(desk("sb", "spent")) != "" })
	b.Corpus("down")
	must(t, cluster.Server.Start())
	has(t, a.Corpus("machine", "gone", "b", "--yes"), "1 run")
	for _, o := range []*testkit.Org{b, b, a} {
		if spent := o.Seat("sb").Spent; spent.USD != 0.25 || spent.Turns != 1 {
			t.Errorf("it has spent %+v", spent)
		}
	}
}

func TestAJobStartsFromAMachineThatLacksItsMakersKey(t *testing.T) {
	t.Parallel()
	_, a, b, c := three(t, strings.Replace(roster, `seats: [string]: {duty: "d", reason: "r", host: "local",`,
		`hosts: keyed: {plugin: "exec", env: ["MAKERS_KEY"]}
		seats: maker: host: "keyed"
		seats: [string]: {duty: "d", reason: "r", host: *"local" | string,`, 1))
	refused(t, a, "MAKERS_KEY", "corpus", "do", "Make it")
	a.Corpus("down")
	a.Env = append(a.Env, "MAKERS_KEY=dummy")
	a.Corpus("up")
	a.Write(desk("maker", "go"), "")
	b.Write(desk("judge", "go"), "")
	startJob(c)
	c.AwaitPhase("passed")
}
