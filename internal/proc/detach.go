package proc

import (
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"sync"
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
	KeepFiles()
	cmd.Stdout, cmd.Stderr = output, output
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	if err := cmd.Start(); err != nil {
		return ID{}, err
	}
	id, err := Find(cmd.Process.Pid)
	go func() { _ = cmd.Wait() }() // It reports through the store, not its exit status.
	return id, err
}

// KeepFiles stops the files that this process inherited, beyond its standard streams,
// from passing to what it starts. A run could write through one, and a pipe that it
// held would keep the operator's shell waiting.
var KeepFiles = sync.OnceFunc(func() {
	open, _ := os.ReadDir("/dev/fd") // Every system that corpus runs on has it.
	for _, file := range open {
		if fd, err := strconv.Atoi(file.Name()); err == nil && fd > 2 {
			syscall.CloseOnExec(fd)
		}
	}
})
