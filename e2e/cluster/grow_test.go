package cluster

import (
	"strings"
	"testing"

	"corpus/internal/testkit"
)

// alone is an organisation of one machine, which uses no remote.
const alone = `
org: name: "o"
hosts: local: plugin: "exec"
machines: a: {}
seats: [string]: {duty: "d", reason: "r", host: "local", machine: *"a" | string}
seats: maker: {role: "builder", options: command: ["sh", "-c", "echo made >made.txt"]}
seats: judge: {role: "reviewer", options: command: ["sh", "-c", "test -e $CORPUS_DESK/go && corpus verdict pass fine"]}
`

const grown = alone + `machines: b: {}
seats: far: {machine: "b", options: command: ["sh", "-c", "test -s made.txt && corpus verdict pass fine"]}
`

// candidateAlone returns an organisation of one machine whose job has reached a phase.
func candidateAlone(t *testing.T, phase string) (cluster *testkit.Cluster, a *testkit.Org, request string) {
	t.Helper()
	cluster = testkit.NewCluster(t, alone, "a")
	if a = cluster.Machines["a"]; phase == "passed" {
		a.Write(desk("judge", "go"), "")
	}
	request = startJob(a)
	a.AwaitPhase(phase)
	if pushed := candidates(a); pushed != "" {
		t.Fatalf("with no org.remote, it has pushed %s", pushed)
	}
	return cluster, a, request
}

func candidates(o *testkit.Org) string { return o.Run("git", "ls-remote", "origin", "refs/corpus/*") }

func TestACandidateFromBeforeTheRemoteLandsFromAnotherMachine(t *testing.T) {
	t.Parallel()
	for name, grow := range map[string]func(t *testing.T, a, b *testkit.Org, request string){
		"the apply pushes it": func(_ *testing.T, a, _ *testkit.Org, _ string) {
			a.Corpus("down")
			a.Corpus("apply", "--yes")
		},
		"the loop pushes it": func(t *testing.T, a, _ *testkit.Org, _ string) {
			t.Helper()
			a.Run("sh", "-c", `corpus confirm $(corpus plan --json | sed -n 's/^  "id": "\(.*\)",/\1/p')`)
			testkit.Await(t, "it is pushed", func() bool { return candidates(a) != "" })
		},
		"a sync pushes what they could not": func(t *testing.T, a, b *testkit.Org, request string) {
			t.Helper()
			a.Corpus("down")
			a.Run("git", "config", "remote.origin.pushurl", a.Dir+"/missing")
			has(t, a.Run("sh", "-c", "corpus apply --yes 2>&1"), "no other machine can review or land it")
			refused(t, b, "has not been pushed yet", "corpus", "land", request)
			a.Run("git", "config", "--unset", "remote.origin.pushurl")
			a.Corpus("sync")
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			cluster, a, request := candidateAlone(t, "passed")
			b := cluster.Clone(t)
			a.Write("roster.cue", grown)
			grow(t, a, b, request)
			b.Corpus("land", request)
			has(t, b.Run("git", "-C", cluster.Remote, "show", "main:made.txt"), "made")
		})
	}
}

func TestACandidateThatIsSealedAgainIsPushedForItsNewReviewer(t *testing.T) {
	t.Parallel()
	cluster, a, request := candidateAlone(t, "parked")
	sealed := a.Run("git", "for-each-ref", "--format=%(objectname)", "refs/corpus/candidates")
	a.Corpus("down")
	a.Write("roster.cue", grown)
	a.Corpus("apply", "--yes")
	a.Run("git", "push", "-q", "origin", ":"+strings.Fields(candidates(a))[1]) // Only the sealing can push it now.
	b := cluster.Clone(t)
	b.Corpus("up", "--machine", "b")
	a.Corpus("job", "start", request, "--eyes", "far")
	a.AwaitPhase("passed")
	has(t, b.Run("git", "for-each-ref", "--format=%(objectname)", "refs/corpus/candidates"), sealed)
}
