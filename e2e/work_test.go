package e2e

import (
	"fmt"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/tidwall/gjson"

	"corpus/internal/testkit"
)

// workshop returns an organisation whose builder makes the file that a request's title
// names, and whose reviewer passes everything.
func workshop(t *testing.T, more string) *testkit.Org {
	t.Helper()
	return testkit.Applied(t, `org: name: "demo"
hosts: local: plugin: "exec"
seats: [string]: {duty: "Work.", reason: "A test.", host: "local"}
seats: builder: {role: "builder", reportsTo: "lead", options: command: ["sh", "-c", #"echo made > "$(sed -n 's/^> //p' | head -n 1)""#]}
seats: reviewer: {role: "reviewer", options: command: ["corpus", "verdict", "pass", "Good."]}
seats: lead: options: command: ["sh"]
`+more)
}

func requestFile(o *testkit.Org, file string) string { return o.Request(file, file) }

// together runs corpus n times at once, and returns how many of them succeeded.
func together(t *testing.T, o *testkit.Org, n int, args func(i int) []string) int {
	t.Helper()
	var succeeded atomic.Int32
	var all sync.WaitGroup
	for i := range n {
		all.Go(func() {
			if output, err := o.Command("corpus", args(i)...).CombinedOutput(); err == nil {
				succeeded.Add(1)
			} else {
				t.Logf("corpus %q: %s", args(i), output)
			}
		})
	}
	all.Wait()
	return int(succeeded.Load())
}

func landings(o *testkit.Org, request string) int {
	return strings.Count(o.Run("git", "log", "main"), "Corpus-Request: "+request)
}

func TestTwentyJobsLandWhileTheBranchMoves(t *testing.T) {
	t.Parallel()
	const jobs = 20
	o := workshop(t, `org: checks: ["test ! -e broken"]`)
	// The branch moves in no checkout here, as it would by a push.
	o.Run("git", "switch", "--quiet", "--create", "aside")
	var requests []string
	for i := range jobs {
		requests = append(requests, requestFile(o, fmt.Sprintf("f%d.txt", i)))
	}
	var moves atomic.Int32
	done := func(args ...string) {
		t.Helper()
		if n := together(t, o, jobs, func(i int) []string { return append(slices.Clip(args), requests[i]) }); n != jobs {
			t.Fatalf("%q succeeded for %d of %d", args, n, jobs)
		}
	}
	move := func() {
		const commit = `old=$(git rev-parse main) && git update-ref refs/heads/main $(git commit-tree -p $old -m "Moved $0" $old^{tree}) $old`
		if o.Command("sh", "-c", commit, fmt.Sprint(moves.Load())).Run() == nil {
			moves.Add(1)
		}
	}
	done("job", "start", "--wait")
	move()
	// Each landing that is seen is followed by another's commit, which the next one races with.
	var mover sync.WaitGroup
	var finished atomic.Bool
	mover.Go(func() {
		for seen := 0; !finished.Load(); {
			testkit.Eventually(func() bool { return finished.Load() || landings(o, "") > seen })
			seen = landings(o, "")
			move()
		}
	})
	defer mover.Wait()
	defer finished.Store(true)
	done("land")
	finished.Store(true)
	mover.Wait()
	log, files := o.Run("git", "log", "main"), strings.Fields(o.Run("git", "ls-tree", "--name-only", "main"))
	if strings.Count(log, "Corpus-Request:") != jobs || len(files) != jobs || strings.Count(log, "Moved") != int(moves.Load()) {
		t.Errorf("after %d other commits, main holds %q:\n%s", moves.Load(), files, log)
	}
}

func TestOneOfManyStartsGetsTheLease(t *testing.T) {
	t.Parallel()
	o := workshop(t, "")
	rivals := []string{requestFile(o, "a.txt"), requestFile(o, "a.txt")}
	if n := together(t, o, 20, func(i int) []string { return []string{"job", "start", rivals[i%2]} }); n != 1 {
		t.Fatalf("%d jobs were started", n)
	}
	job := gjson.Get(o.Corpus("job", "list", "--json"), "jobs.0.id").String()
	o.Corpus("job", "wait", job)
	if n := strings.Count(o.Corpus("logs", "builder"), "You are the maker"); n != 1 {
		t.Errorf("the maker had %d turns", n)
	}
	if n := together(t, o, 5, func(int) []string { return []string{"land", job} }); n != 5 || landings(o, "") != 1 {
		t.Errorf("%d of 5 saw it land, in %d commits", n, landings(o, ""))
	}
}

func TestAnUnreadableLeaseBlocksUntilItEnds(t *testing.T) {
	t.Parallel()
	o := workshop(t, "")
	job := strings.TrimSpace(o.Corpus("job", "start", "--wait", requestFile(o, "a.txt")))
	o.Alter(`UPDATE jobs SET lease = '[{"pa'`)
	other := requestFile(o, "b.txt")
	if output, err := o.Command("corpus", "job", "start", "--past", other).CombinedOutput(); err == nil || !strings.Contains(string(output), job+" cannot be read") {
		t.Fatalf("the start said: %s", output)
	}
	o.Corpus("job", "cancel", job)
	o.Corpus("job", "start", "--wait", other)
}

// killingGit stands in for git. It kills its caller just before or after the call numbered $KILL_AT.
const killingGit = `#!/bin/sh
echo >> "$CALLS"
test "$(wc -l < "$CALLS")" -eq "$KILL_AT" || exec "$REAL_GIT" "$@"
test "$KILL_WHEN" = before || "$REAL_GIT" "$@"
kill -9 $PPID
`

// killLandings lands one request after another, killing each landing one step later
// than the last. It hands each that was killed to check.
func killLandings(t *testing.T, o *testkit.Org, check func(request, file string, n int)) {
	t.Helper()
	git, err := exec.LookPath("git")
	bin := testkit.TempDir(t)
	if err != nil || os.WriteFile(filepath.Join(bin, "git"), []byte(killingGit), 0o755) != nil {
		t.Fatal("cannot stand in for git", err)
	}
	for n := 0; ; n++ {
		file := fmt.Sprintf("f%d.txt", n)
		request := requestFile(o, file)
		o.Corpus("job", "start", "--wait", request)
		land := o.Command("corpus", "land", request)
		land.Env = append(slices.Clip(land.Env), "PATH="+bin+":"+os.Getenv("PATH"), "REAL_GIT="+git, "CALLS="+filepath.Join(bin, file),
			fmt.Sprint("KILL_AT=", n/2+1), "KILL_WHEN="+[]string{"before", "after"}[n%2])
		if output, err := land.CombinedOutput(); err == nil && n > 8 {
			t.Logf("killed at %d points", n)
			return
		} else if land.ProcessState.ExitCode() != -1 {
			t.Fatalf("landing %d was not killed: %v\n%s", n, err, output)
		}
		check(request, file, n)
	}
}

func TestAKillAtEveryStepYieldsOneLanding(t *testing.T) {
	t.Parallel()
	o := workshop(t, "")
	o.Write("mine.txt", "")
	o.Run("git", "add", "mine.txt")
	o.Run("git", "commit", "--quiet", "--message=Mine")
	killLandings(t, o, func(request, file string, n int) {
		landed := landings(o, request) == 1
		o.Write("mine.txt", file)
		o.Run("git", "commit", "--quiet", "--message=Later", "mine.txt")
		o.Write("mine.txt", "uncommitted")
		if n%4 < 2 { // Any tending settles it, and lands nothing.
			_ = o.Command("corpus", "job", "wait", request).Run()
			if status := gjson.Get(o.Corpus("story", request, "--json"), "requests.0.status").Str; (status == "landed") != landed {
				t.Fatalf("kill %d: it is %s, and on the branch: %t", n, status, landed)
			}
		}
		o.Corpus("land", request)
		receipts := gjson.Get(o.Corpus("story", request, "--json"), `requests.0.jobs.0.landings.#(status=="landed")#`).Array()
		status := o.Run("git", "status", "--short", "--untracked-files=no")
		if commits := landings(o, request); commits != 1 || len(receipts) != 1 || o.Read(file) != "made\n" || status != " M mine.txt\n" {
			t.Fatalf("kill %d: %d commits, receipts %s, status %q", n, commits, receipts, status)
		}
	})
}

func TestAKillAtEveryStepYieldsOnePush(t *testing.T) {
	t.Parallel()
	o := workshop(t, `org: landing: {remote: "origin", command: "echo $CORPUS_REQUEST >> announced"}`)
	o.AddRemote()
	killLandings(t, o, func(request, _ string, n int) {
		landing := o.Corpus("land", request, "--json")
		pushed := o.Run("git", "ls-remote", "origin", gjson.Get(landing, "head").Str)
		if !strings.HasPrefix(pushed, gjson.Get(landing, "commit").Str+"\t") || strings.Count(o.Read("announced"), request) != 1 {
			t.Fatalf("kill %d: the remote has %q for %s, and the command saw:\n%s", n, pushed, landing, o.Read("announced"))
		}
		o.Corpus("job", "cancel", request)
	})
}

func TestDoOffersToLand(t *testing.T) {
	t.Parallel()
	o := workshop(t, "")
	for file, answer := range map[string]string{"no.txt": "\n", "yes.txt": "y\n"} {
		do := o.Terminal("do", file)
		do.Expect("== reviewer")
		do.Expect("1 file changed")
		do.Expect("Land it?")
		do.Type(answer)
		do.Exits(0)
	}
	if o.Read("no.txt") != "" || o.Read("yes.txt") == "" {
		t.Error(o.Run("git", "log", "--stat"))
	}
}

func TestOnlyTheCandidateThatWasShownLands(t *testing.T) {
	t.Parallel()
	o := workshop(t, "")
	ui, do := o.UI(), o.Terminal("do", "a.txt")
	do.Expect("Land it?")
	listed := func(field string) string { return gjson.Get(o.Corpus("job", "list", "--json"), "jobs.0."+field).Str }
	request, shown := listed("request"), listed("candidate")
	o.Corpus("request", "revise", request, "--title", "b.txt")
	o.Corpus("job", "start", "--wait", request)

	do.Type("y\n")
	do.Expect("not the latest candidate")
	do.Exits(1)
	press := func(commit string) (int, string) {
		return ui.Do(ui.Request("/land", url.Values{"id": {request}, "commit": {commit}}))
	}
	for _, commit := range []string{shown, ""} {
		if status, body := press(commit); status != http.StatusConflict || landings(o, request) != 0 {
			t.Fatalf("the button for %q has landed another candidate: %d %s", commit, status, body)
		}
	}
	if status, body := press(listed("candidate")); landings(o, request) != 1 || o.Read("b.txt") == "" {
		t.Errorf("the latest candidate has not landed: %d %s", status, body)
	}
}

func TestWorkOverMCP(t *testing.T) {
	t.Parallel()
	o := workshop(t, `org: landing: seats: ["lead"]`)
	seat, editor := o.Inside("lead"), o.Editor()
	call := func(tool string, arguments map[string]any, field string) string {
		t.Helper()
		text, ok := o.Call(seat, tool, arguments)
		if !ok {
			t.Fatalf("%s: %s", tool, text)
		}
		return gjson.Get(text, field).String()
	}
	goal := call("goal_add", map[string]any{"title": "Files", "doneWhen": "They exist."}, "id")
	blueprint := call("blueprint_add", map[string]any{"goal": goal, "title": "One by one"}, "id")
	part := call("part_add", map[string]any{"blueprint": blueprint, "title": "The first"}, "id")
	request := call("request_add", map[string]any{"title": "a.txt", "doneWhen": "It exists.", "scope": []string{"a.txt"}, "part": part}, "id")
	o.Corpus("job", "wait", call("job_start", map[string]any{"request": call("ready", nil, "requests.0.id")}, "id"))
	for _, tool := range []string{"land", "job_cancel", "withdraw"} {
		if text, ok := o.Call(editor, tool, map[string]any{"id": request}); ok {
			t.Errorf("an editor used %s: %s", tool, text)
		}
	}
	if by := call("land", map[string]any{"id": request}, "by"); by != "lead" || o.Read("a.txt") == "" {
		t.Errorf("it was landed by %q", by)
	}
	if next := call("when", map[string]any{"id": goal}, "next"); !strings.Contains(next, "waits for the operator") {
		t.Error(next)
	}
}

func TestTheManualsExampleLands(t *testing.T) {
	t.Parallel()
	blocks := testkit.Blocks(t, "../docs/work.md")
	o := testkit.New(t)
	o.Write("roster.cue", blocks[0].Text)
	o.Run("sh", "-ec", blocks[1].Text)
	if log := o.Run("git", "log", "-1"); !strings.Contains(o.Read("GREETING"), "Hello, world") || !strings.Contains(log, "Corpus-Reviewer: reviewer") {
		t.Error(log)
	}
}
