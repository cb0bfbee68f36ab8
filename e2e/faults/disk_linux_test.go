package faults

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"github.com/tidwall/gjson"

	"corpus/internal/testkit"
)

// smallDisk mounts one on a folder. It returns a function that fills it, and that returns one that makes room again.
func smallDisk(t *testing.T, dir string) (fill func() (free func())) {
	t.Helper()
	if err := syscall.Mount("tmpfs", dir, "tmpfs", 0, "size=16m"); err != nil {
		t.Skip("it needs to mount a small disk:", err)
	}
	t.Cleanup(func() { _ = syscall.Unmount(dir, syscall.MNT_DETACH) })
	filler := filepath.Join(dir, "filler")
	return func() func() {
		if os.WriteFile(filler, make([]byte, 32<<20), 0o600) == nil {
			t.Fatal("the disk is not full")
		}
		return func() {
			if err := os.Remove(filler); err != nil {
				t.Fatal(err)
			}
		}
	}
}

func TestFullDiskUnderTheStore(t *testing.T) {
	o := testkit.New(t)
	store := filepath.Join(o.Dir, ".git", "corpus")
	if err := os.Mkdir(store, 0o700); err != nil {
		t.Fatal(err)
	}
	fill := smallDisk(t, store)
	const roster = `org: name: "demo", hosts: local: {plugin: "exec", options: command: ["sh"]}
		seats: a: {role: "verifier", duty: "Run.", reason: "A test.", host: "local"}`
	o.Write("roster.cue", roster)
	o.Corpus("apply", "--yes")
	o.Corpus("pause")
	o.Corpus("up")
	defer o.Corpus("down")

	free := fill()
	var acknowledged []string
	for i := 0; ; i++ {
		output, err := o.Command("corpus", "send", "a", fmt.Sprintf(`echo %d >> "$CORPUS_LOCKER/log" # %s`, i, strings.Repeat("x", 30_000))).CombinedOutput()
		if err != nil {
			if !strings.Contains(string(output), "full") {
				t.Errorf("the error does not name the cause: %s", output)
			}
			break
		}
		acknowledged = append(acknowledged, fmt.Sprintln(i))
	}
	o.Write("roster.cue", strings.Replace(roster, "Run.", strings.Repeat("Run far. ", 5000), 1))
	if output, err := o.Command("corpus", "apply", "--yes").CombinedOutput(); err == nil {
		t.Errorf("an apply succeeded on a full disk: %s", output)
	}

	free()
	o.Corpus("resume")
	o.Corpus("apply", "--yes")
	o.Corpus("ask", "a", "true")
	o.Corpus("doctor")
	if log := o.Read(".agent/a/log"); log != strings.Join(acknowledged, "") || !o.Status().Loop.Running {
		t.Errorf("afterwards the log is %q, want %q, and the loop is %+v", log, acknowledged, o.Status().Loop)
	}
}

// The git folder, and so the store, is on another disk and has room.
func TestFullDiskUnderTheCheckout(t *testing.T) {
	o := testkit.New(t)
	fill := smallDisk(t, o.Dir)
	const stay = `org: name: "demo"
hosts: local: plugin: "exec"
seats: [Name=string]: {duty: "Be \(Name).", reason: "A test.", host: "local"}
seats: builder: {role: "builder", options: command: ["sh", "-c", "echo made > a.txt"]}
seats: reviewer: {role: "reviewer", options: command: ["corpus", "verdict", "pass", "Good."]}
`
	const roster = stay + "\n" + `seats: old: {expires: "2020-01-01", options: command: ["sh"]}` + "\n"
	o.Write("roster.cue", roster)
	o.Run("sh", "-ec", "git init -qb main --separate-git-dir ~/git; git add -A; git commit -qm Start; corpus apply --yes")
	defer o.Corpus("down")
	o.Corpus("ask", "old", "echo kept > memory/note")
	request := strings.TrimSpace(o.Corpus("request", "add", "Make it", "--done-when", "It exists.", "--scope", "a.txt"))
	o.Corpus("job", "start", "--wait", request)
	o.Corpus("sweep")
	o.Corpus("confirm", gjson.Get(o.Corpus("plan", "--json"), "actions.0.id").Str)

	free := fill()
	o.Corpus("land", request)
	notice := o.Corpus("inbox")
	remedy := regexp.MustCompile("(?s)may not have the change.*half-written file, and run `(.*?)`.*unable to write").FindStringSubmatch(notice)
	if remedy == nil {
		t.Fatalf("the operator is not told that the checkout could not follow: %s", notice)
	}
	if output, err := o.Command("corpus", "apply").CombinedOutput(); err == nil || !strings.Contains(string(output), "no space") {
		t.Errorf("the eviction: %v: %s", err, output)
	}
	if got := o.Read("roster.cue"); got != roster {
		t.Errorf("the roster is now %q", got)
	}

	free()
	o.Run("sh", "-ec", "rm a.txt; "+remedy[1])
	o.Corpus("apply")
	o.Corpus("plan", "--check")
	got := o.Run("sh", "-c", "cat a.txt ~/git/corpus/archive/old/*/desk/memory/note; git rev-list --count main; git status --short -uno; cat roster.cue")
	if want := "made\nkept\n2\n M roster.cue\n" + stay; got != want {
		t.Errorf("afterwards:\n%s\nwant:\n%s", got, want)
	}
}
