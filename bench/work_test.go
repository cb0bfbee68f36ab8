package bench

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"corpus/internal/testkit"
)

const workRoster = `org: name: "bench"
hosts: local: plugin: "exec"
seats: [string]: {duty: "Work.", reason: "A benchmark.", host: "local"}
seats: builder: {role: "builder", options: command: ["sh", "-c", "echo more >> d0/f0.txt"]}
seats: reviewer: {role: "reviewer", options: command: ["corpus", "verdict", "pass", "Good."]}
`

// plainGit makes and lands the same change by hand. With an argument, a reviewer gets a tree too.
const plainGit = `git worktree add -q -b job "$0/tree" main
echo more >> "$0/tree/d0/f0.txt"
git -C "$0/tree" add -A
git -C "$0/tree" commit -qm More
test -z "$1" || { git worktree add -q --detach "$0/$1" job; git worktree remove "$0/$1"; }
git merge -q job
git worktree remove "$0/tree"
git branch -qd job`

// BenchmarkWork times one change from start to landing, review included, in a
// repository of 20,000 files. A first job has no spare tree to begin with.
func BenchmarkWork(b *testing.B) {
	o := testkit.New(b)
	for i := range 20_000 {
		o.Write(fmt.Sprintf("d%d/f%d.txt", i%400, i), strings.Repeat(fmt.Sprintln("line of file", i), 60))
	}
	o.Write("roster.cue", workRoster)
	o.Run("sh", "-ec", "git add -A; git -c gc.auto=0 commit -qm Files; git gc -q")
	o.Corpus("apply", "--yes")
	elsewhere := testkit.TempDir(b)
	job := func() time.Duration {
		request := strings.TrimSpace(o.Corpus("request", "add", "More", "--done-when", "It has more.", "--scope", "d0"))
		return run(b, o.Command("corpus", "job", "start", "--wait", request)) + run(b, o.Command("corpus", "land", request))
	}
	// The four take turns, so that a disk that slows down slows them all.
	const rounds = 5
	var samples [4][]float64
	for range rounds {
		o.Corpus("job", "clean")
		for i, took := range []time.Duration{
			run(b, o.Command("sh", "-ec", plainGit, elsewhere)), run(b, o.Command("sh", "-ec", plainGit, elsewhere, "review")), job(), job(),
		} {
			samples[i] = append(samples[i], float64(took)/float64(time.Millisecond))
		}
	}
	middle := func(i int) float64 { return slices.Sorted(slices.Values(samples[i]))[rounds/2] }
	git, reviewed, first, later := middle(0), middle(1), middle(2), middle(3)
	report(b, git, "git-ms")
	report(b, reviewed, "git+review-ms")
	report(b, first, "first-ms")
	report(b, later, "later-ms")
	report(b, first/git, "first/git")
	report(b, first/reviewed, "first/git+review")
	report(b, later/git, "later/git")
}
