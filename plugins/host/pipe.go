package host

import (
	"errors"
	"io"
	"os"
	"syscall"
	"time"
)

// pipeCapacity is the most that a pipe can hold when its writer ends.
const pipeCapacity = 1 << 20

// pipe is the reading end of a program's output.
type pipe struct {
	file     *os.File
	draining bool
	drained  int
}

// finish makes reads return what is in the pipe already, and then end.
func (p *pipe) finish() { _ = p.file.SetReadDeadline(time.Now()) }

func (p *pipe) Read(b []byte) (n int, err error) {
	if !p.draining {
		n, err = p.file.Read(b)
		p.draining = errors.Is(err, os.ErrDeadlineExceeded)
	}
	if p.draining {
		n, err = p.drain(b)
	}
	if err != nil {
		_ = p.file.Close()
		return n, io.EOF
	}
	return n, nil
}

// drain reads without waiting.
func (p *pipe) drain(b []byte) (n int, err error) {
	raw, err := p.file.SyscallConn()
	if err != nil {
		return 0, err
	}
	if raw.Control(func(fd uintptr) { n, _ = syscall.Read(int(fd), b) }) != nil || n <= 0 || p.drained > pipeCapacity {
		return 0, io.EOF
	}
	p.drained += n
	return n, nil
}

func (p *pipe) copyTo(w io.Writer) { _, _ = io.CopyBuffer(w, p, make([]byte, 4<<10)) }
