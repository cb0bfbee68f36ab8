package faults

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"corpus/internal/testkit"
)

func TestFullDisk(t *testing.T) {
	o := testkit.New(t)
	store := filepath.Join(o.Dir, ".git", "corpus")
	if err := os.Mkdir(store, 0o700); err != nil {
		t.Fatal(err)
	}
	if err := syscall.Mount("tmpfs", store, "tmpfs", 0, "size=16m"); err != nil {
		t.Skip("it needs to mount a small disk:", err)
	}
	defer func() { _ = syscall.Unmount(store, syscall.MNT_DETACH) }()
	const roster = `org: name: "demo", hosts: local: {plugin: "exec", options: command: ["sh"]}
		seats: a: {role: "verifier", duty: "Run.", reason: "A test.", host: "local"}`
	o.Write("roster.cue", roster)
	o.Corpus("apply", "--yes")
	o.Corpus("pause")
	o.Corpus("up")

	filler := filepath.Join(store, "filler")
	if os.WriteFile(filler, make([]byte, 32<<20), 0o600) == nil {
		t.Fatal("the disk is not full")
	}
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

	if err := os.Remove(filler); err != nil {
		t.Fatal(err)
	}
	o.Corpus("resume")
	o.Corpus("apply", "--yes")
	o.Corpus("ask", "a", "true")
	o.Corpus("doctor")
	if log := o.Read(".agent/a/log"); log != strings.Join(acknowledged, "") || !o.Status().Loop.Running {
		t.Errorf("afterwards the log is %q, want %q, and the loop is %+v", log, acknowledged, o.Status().Loop)
	}
	o.Corpus("down")
}
