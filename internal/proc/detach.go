package proc

import (
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
)

// Detach starts a program that outlives the caller, in a session of its own, with
// its output appended to the log file.
func Detach(cmd *exec.Cmd, log string) (ID, error) {
	if err := os.MkdirAll(filepath.Dir(log), 0o700); err != nil {
		return ID{}, err
	}
	output, err := os.OpenFile(log, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return ID{}, err
	}
	defer output.Close()
	cmd.Stdout, cmd.Stderr = output, output
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	if err := cmd.Start(); err != nil {
		return ID{}, err
	}
	id, err := Find(cmd.Process.Pid)
	go func() { _ = cmd.Wait() }() // It reports through the store, not its exit status.
	return id, err
}
