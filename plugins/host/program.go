package host

import (
	"bufio"
	"encoding/json"
	"errors"
	"io"
	"os/exec"
	"sync"
	"sync/atomic"
	"time"
)

// Program is an agent program that stays for a whole run, and speaks JSON, a value to
// a line, on its standard streams. If it ends before it is closed, the run ends.
type Program struct {
	process *Process
	out     *Output
	grace   time.Duration
	lines   *bufio.Reader
	sending sync.Mutex
	closing atomic.Bool
	gone    chan struct{}
}

// Launch starts a program, which will have the grace period to end after SIGTERM. One
// goroutine must then call [Program.Receive] until it fails.
func Launch(cmd *exec.Cmd, out *Output, grace time.Duration) (*Program, error) {
	process, err := Spawn(cmd, out)
	if err != nil {
		return nil, err
	}
	return &Program{process: process, out: out, grace: grace, lines: bufio.NewReader(process), gone: make(chan struct{})}, nil
}

// Send writes a value. It is safe for concurrent use.
func (p *Program) Send(value any) error {
	p.sending.Lock()
	defer p.sending.Unlock()
	return json.NewEncoder(p.process.Stdin).Encode(value)
}

// Receive reads the next object, and returns [io.EOF] when the program has ended. Any
// other line goes to the transcript, and a field of an unexpected type is skipped.
func (p *Program) Receive(value any) error {
	for {
		line, err := p.lines.ReadBytes('\n')
		if err != nil {
			p.process.Stop(p.grace) // It may only have closed its output.
			if cause := p.process.Gone(); !p.closing.Load() {
				p.out.Exited(cause)
			}
			close(p.gone)
			return io.EOF
		}
		if line[0] == '{' {
			if err := json.Unmarshal(line, value); err == nil || errors.As(err, new(*json.UnmarshalTypeError)) {
				return nil
			}
		}
		p.out.Log(string(line))
	}
}

// Gone is closed when the program has ended and all its output has been received.
func (p *Program) Gone() <-chan struct{} { return p.gone }

// Wait waits for [Program.Gone], and says how the program ended.
func (p *Program) Wait() error {
	<-p.gone
	return p.process.Gone()
}

// Close ends the program and what it has started.
func (p *Program) Close() error {
	p.closing.Store(true)
	p.process.Stop(p.grace)
	<-p.gone
	return nil
}

// Offer sends a value unless the channel is full or nil. A host's reader must not
// wait for a turn that has stopped listening.
func Offer[T any](to chan<- T, value T) {
	select {
	case to <- value:
	default:
	}
}
