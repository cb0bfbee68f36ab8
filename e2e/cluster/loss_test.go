package cluster

import (
	"strings"
	"syscall"
	"testing"

	"corpus/reconciler"
)

func TestUnsealedWorkIsNotLeftOnAnotherMachine(t *testing.T) {
	t.Parallel()
	_, a, _, _ := three(t, roster+`seats: spare: {machine: "c", role: "builder"}`)
	request := startJob(a)
	await(t, "the maker is at work", func() bool { return a.Read(desk("maker", "turns")) != "" })
	a.Corpus("stop", "maker")
	awaitPhase(t, a, "parked")
	refused(t, a, "unsealed work on machine a", "corpus", "job", "start", request, "--hands", "spare")
	a.Corpus("job", "start", request)
}

func TestNoSeatLeavesASilentMachineUntilItIsGone(t *testing.T) {
	t.Parallel()
	_, a, b, c := three(t, roster)
	must(t, syscall.Kill(b.Status().Loop.PID, syscall.SIGKILL))
	awaitStatus(t, a, "sb", reconciler.Unknown)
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
	await(t, "the maker has spent", func() bool { return c.Seat("maker").Spent.USD == 0.25 })
	supervisor := a.Seat("maker").Supervisor
	must(t, syscall.Kill(a.Status().Loop.PID, syscall.SIGKILL))
	must(t, syscall.Kill(supervisor, syscall.SIGKILL))
	awaitStatus(t, c, "maker", reconciler.Unknown)

	c.Write("roster.cue", declared)
	c.Corpus("apply", "--yes")
	request := strings.TrimSpace(c.Corpus("request", "add", "Again", "--done-when", "it is made", "--scope", "made.txt"))
	start := []string{"job", "start", request, "--hands", "spare", "--eyes", "judge"}
	refused(t, c, "keeps its lease", "corpus", start...)
	if has(t, c.Corpus("when", request), "cannot start", "keeps its lease"); strings.Contains(c.Corpus("ready"), request) {
		t.Error("a request that cannot start is listed as ready")
	}
	a.Corpus("up")
	await(t, "the run has ended", func() bool { return a.Seat("maker").Run == "" })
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
