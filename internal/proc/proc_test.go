package proc

import (
	"os"
	"os/exec"
	"syscall"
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

func TestAReusedPIDIsAnotherProcess(t *testing.T) {
	now := sleeper(t)
	earlier := ID{PID: now.PID, Start: now.Start + "0"}
	if earlier.Signal(syscall.SIGKILL); earlier.Presence() != Absent {
		t.Errorf("the earlier process is %v", earlier.Presence())
	}
	now.Signal(syscall.SIGTERM)
	var status syscall.WaitStatus
	if _, err := syscall.Wait4(now.PID, &status, 0, nil); err != nil || status.Signal() != syscall.SIGTERM {
		t.Errorf("the process that has the pid now ended by %v: %v", status.Signal(), err)
	}
}
