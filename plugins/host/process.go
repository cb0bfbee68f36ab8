package host

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"time"

	"corpus/internal/proc"
)

// Process is an agent program with pipes to its standard streams. Unlike a bare
// [exec.Cmd], its output ends when the program does, even if a child that it left
// behind still holds the pipe.
type Process struct {
	// Stdin is the program's input.
	Stdin *os.File

	cmd    *exec.Cmd
	stdout *pipe
	done   chan struct{}
	err    error
	logged sync.WaitGroup
	// lastWords is the end of its stderr.
	lastWords tail
}

// Spawn starts cmd, whose standard streams must be unset, in a process group of its
// own. Its stderr goes to the transcript.
func Spawn(cmd *exec.Cmd, out *Output) (*Process, error) {
	inR, inW, inErr := os.Pipe()
	outR, outW, outErr := os.Pipe()
	logR, logW, logErr := os.Pipe()
	err := errors.Join(inErr, outErr, logErr)
	if err == nil {
		cmd.Stdin, cmd.Stdout, cmd.Stderr = inR, outW, logW
		cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
		err = cmd.Start()
	}
	closeAll(inR, outW, logW)
	if err != nil {
		closeAll(inW, outR, logR)
		return nil, fmt.Errorf("start %s: %w", cmd.Args[0], err)
	}
	p := &Process{Stdin: inW, cmd: cmd, stdout: &pipe{file: outR}, done: make(chan struct{})}
	stderr := &pipe{file: logR}
	p.logged.Go(func() { stderr.copyTo(io.MultiWriter(out.Logger(), &p.lastWords)) })
	go func() {
		p.err = cmd.Wait()
		closeAll(inW)
		p.stdout.finish()
		stderr.finish()
		close(p.done)
	}()
	return p, nil
}

func closeAll(files ...*os.File) {
	for _, file := range files {
		_ = file.Close() // Nothing is buffered.
	}
}

// Read reads the program's stdout.
func (p *Process) Read(b []byte) (int, error) { return p.stdout.Read(b) }

// Done is closed when the program has ended.
func (p *Process) Done() <-chan struct{} { return p.done }

// Wait waits for the program to end, and returns an error unless its status is zero.
func (p *Process) Wait() error {
	<-p.done
	p.logged.Wait()
	return p.err
}

// Gone waits for a program that should have stayed, and says how it ended and what
// it last wrote to stderr.
func (p *Process) Gone() error {
	err := fmt.Errorf("%s ended: %w", filepath.Base(p.cmd.Args[0]), cmp.Or(p.Wait(), errors.New("exit status 0")))
	if words := strings.TrimSpace(string(p.lastWords)); words != "" {
		return fmt.Errorf("%w: %s", err, words)
	}
	return err
}

// tail keeps the end of what is written to it.
type tail []byte

func (t *tail) Write(p []byte) (int, error) {
	const kept = 600
	*t = append(*t, p...)
	*t = (*t)[max(0, len(*t)-kept):]
	return len(p), nil
}

// Stop asks the program's group to end and, after the grace period or as soon as the
// program has ended, kills what is left of it and of its descendants.
func (p *Process) Stop(grace time.Duration) {
	select {
	case <-p.done:
		return
	default:
	}
	pid := p.cmd.Process.Pid
	// Once the program has gone, its descendants can no longer be told.
	descendants, _ := proc.Tree{Below: pid}.Members() // The end of the run kills any that are missed.
	_ = syscall.Kill(-pid, syscall.SIGTERM)
	select {
	case <-p.done:
	case <-time.After(grace):
	}
	_ = syscall.Kill(-pid, syscall.SIGKILL)
	for _, descendant := range descendants {
		descendant.Signal(syscall.SIGKILL)
	}
	<-p.done
}
