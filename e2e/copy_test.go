package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"corpus/internal/proc"
	"corpus/internal/testkit"
	"corpus/reconciler"
)

const shellSeat = `org: name: "o", hosts: local: plugin: "exec"
seats: a: {duty: "d", reason: "r", host: "local", options: command: ["sh"]}`

func TestACopyLeavesTheOriginalAlone(t *testing.T) {
	t.Parallel()
	o := testkit.Applied(t, shellSeat)
	o.Corpus("up")
	o.Corpus("send", "a", "echo >begun; until test -e go; do sleep 0.05; done; echo first >>turns")
	o.Corpus("send", "a", "echo second >>turns")
	const desk = ".agent/workertables/a/"
	if !testkit.Eventually(func() bool { return o.Read(desk+"begun") != "" && strings.Contains(o.Corpus("logs", "a"), "begun") }) {
		t.Fatal("the turn never began")
	}
	before, copied := o.Status(), filepath.Join(testkit.TempDir(t), "copy")
	o.Run("cp", "-r", o.Dir, copied)

	o.Corpus("-C", copied, "stop", "a")
	if output := o.Corpus("-C", copied, "down"); !strings.Contains(output, "Stopped 0 runs") {
		t.Errorf("in the copy, down says %q", output)
	}
	if output := o.Corpus("-C", copied, "up"); strings.Contains(output, "already") {
		t.Errorf("in the copy, up says %q", output)
	}
	if output := o.Corpus("-C", copied, "status"); !strings.Contains(output, "paused") {
		t.Errorf("the copy would repeat the original's work:\n%s", output)
	}
	o.Corpus("-C", copied, "down")
	if now := o.Status(); now.Loop != before.Loop || now.Seats[0].Run != before.Seats[0].Run || now.Seats[0].Status != reconciler.Working {
		t.Fatalf("the original was %+v, and is now %+v", before, now)
	}
	o.Write(desk+"go", "")
	if !testkit.Eventually(func() bool { return o.Read(desk+"turns") == "first\nsecond\n" }) {
		t.Errorf("the original took the turns %q", o.Read(desk+"turns"))
	}
}

func TestAMovedProjectGoesOnWithItsJob(t *testing.T) {
	t.Parallel()
	// Between disks, mv copies and removes.
	for name, move := range map[string]string{"renamed": `mv "$0" "$1"`, "to another disk": `cp -a "$0" "$1" && rm -rf "$0"`} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			o := testkit.Applied(t, shellSeat+`
seats: [string]: {duty: "d", reason: "r", host: "local"}
seats: maker: {role: "builder", options: command: ["sh", "-c", "git log -1 && cd $CORPUS_TREE && echo made >made.txt"]}
seats: judge: {role: "reviewer", options: command: ["corpus", "verdict", "pass", "fine"]}`)
			o.Corpus("pause", "maker")
			request := o.Request("Make it", "made.txt")
			o.Corpus("job", "start", request)
			o.AwaitPhase("making")
			o.Corpus("down")
			from, to := o.Dir, filepath.Join(testkit.TempDir(t), "moved")
			o.Run("sh", "-c", "cd / && "+move, from, to)
			o.Dir = to
			o.Corpus("resume", "maker")
			o.AwaitPhase("passed")
			o.Corpus("land", request)
			if _, err := os.Stat(from); err == nil || o.Read("made.txt") != "made\n" {
				t.Errorf("the old folder has come back, or the new one has %q", o.Read("made.txt"))
			}
		})
	}
}

func TestAProjectThatIsRenamedAtWorkLeavesNothingBehind(t *testing.T) {
	t.Parallel()
	o := testkit.Applied(t, shellSeat)
	o.Corpus("send", "a", "echo >begun; until test -e go; do sleep 0.05; done; echo first >>turns")
	o.Corpus("send", "a", "echo second >>turns")
	const desk = ".agent/workertables/a/"
	if !testkit.Eventually(func() bool { return o.Read(desk+"begun") != "" }) {
		t.Fatal("the turn never began")
	}
	supervisor, err := proc.Find(o.Status().Seats[0].Supervisor)
	if err != nil {
		t.Fatal(err)
	}
	from, to := o.Dir, filepath.Join(testkit.TempDir(t), "moved")
	if err := os.Rename(from, to); err != nil {
		t.Fatal(err)
	}
	o.Dir = to
	o.Write(desk+"go", "")
	if !testkit.Eventually(supervisor.Gone) {
		t.Fatal("the run never ended")
	}
	if _, err := os.Stat(from); err == nil {
		t.Error("the old folder has come back")
	}
	if turns := o.Corpus("ask", "a", "cat turns"); !strings.Contains(turns, "first\nsecond") {
		t.Errorf("the turns were %q", turns)
	}
}
