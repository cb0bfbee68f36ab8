package desk

import (
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"

	"corpus/internal/project"
	"corpus/spec"
)

func shell(t *testing.T, dir, script string) string {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), "sh", "-ec", script)
	cmd.Dir = dir
	output, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v\n%s", script, err, output)
	}
	return string(output)
}

// apart returns the folders of a seat whose desk is not on the file system of the git folder.
func apart(t *testing.T) Folders {
	t.Helper()
	root := t.TempDir()
	gitDir, err := os.MkdirTemp("/dev/shm", "corpus-test-") //nolint:usetesting // The place is the point.
	if err != nil {
		t.Skip("it needs a second file system:", err)
	}
	t.Cleanup(func() { _, _ = project.RemoveAll(root), project.RemoveAll(gitDir) })
	var here, there syscall.Stat_t
	if syscall.Stat(root, &here) != nil || syscall.Stat(gitDir, &there) != nil || here.Dev == there.Dev {
		t.Skip("it needs a second file system")
	}
	f := Of(project.Project{Checkout: root, Root: root, GitDir: gitDir, CommonDir: gitDir}, spec.Org{Dir: ".agent"}, "a")
	if _, err := f.Ensure("The charter."); err != nil {
		t.Fatal(err)
	}
	return f
}

func TestADeskIsArchivedOnAnotherFileSystem(t *testing.T) {
	const list = `ls -lR . | awk '{print $1, $NF}' | grep -v ^total; cat memory/note`
	for when, leftBehind := range map[string]string{
		"in one go":              `true`,
		"after half a copy":      `mkdir -p $to/.arriving-desk; touch $to/.arriving-desk/stale`,
		"after the copy":         `cp -RPp a $to/.arriving-desk; mv a .left-a`,
		"while removing the old": `cp -RPp a $to/desk; mv a .left-a; rm .left-a/AGENTS.md`,
	} {
		t.Run(when, func(t *testing.T) {
			f := apart(t)
			archive, desks := f.project.State("archive", "a", "1"), filepath.Dir(f.Desk)
			want := shell(t, f.Desk, `echo kept > memory/note; ln -s ../../a link; mkfifo pipe; touch scratch/run; chmod 555 scratch/run scratch; `+list)
			shell(t, desks, "to="+archive+"; mkdir -p $to; "+leftBehind)
			if err := f.Archive("1"); err != nil {
				t.Fatal(err)
			}
			if got, rest := shell(t, archive, "ls -A; cd desk; "+list), shell(t, desks, "ls -A"); got != "desk\n"+want || rest != ".gitignore\n" {
				t.Errorf("the archive holds:\n%s\nwant:\n%s\nand there remains:\n%s", got, want, rest)
			}
			if err := f.Restore("1"); err != nil {
				t.Fatal(err)
			}
			if got := shell(t, f.Desk, list); got != want {
				t.Errorf("the restored desk holds:\n%s\nwant:\n%s", got, want)
			}
		})
	}
}
