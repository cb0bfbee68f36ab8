package proc

import (
	"os"
	"os/exec"
	"testing"
)

func sleeper(t *testing.T) ID {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), "sleep", "600")
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = cmd.Wait() })
	id, err := Find(cmd.Process.Pid)
	if err != nil {
		t.Fatal(err)
	}
	return id
}

func TestKillSparesOneThatComesMeanwhile(t *testing.T) {
	doomed := sleeper(t)
	var spared []ID
	spare := func() ([]ID, error) {
		known := spared
		if spared == nil {
			spared = []ID{sleeper(t)}
		}
		return known, nil
	}
	if err := (Tree{Below: os.Getpid(), Spare: spare}).Kill(); err != nil {
		t.Fatal(err)
	}
	if doomed.Presence() != Absent || spared[0].Presence() != Present {
		t.Errorf("the doomed one is %v, and the spared one %v", doomed.Presence(), spared[0].Presence())
	}
}
