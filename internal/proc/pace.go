package proc

import (
	"io"
	"os"
	"os/exec"
	"runtime"
	"time"
)

const (
	// pacedVariable tells a process that its file 3 is to be closed by [Started].
	pacedVariable = "CORPUS_PACED"
	// longestStart is how long one process can hold up the next.
	longestStart = 250 * time.Millisecond
)

// Pacer lets only a few processes be starting at once. A hundred that start together
// spend a fifth of their time on waiting for each other, and none is ready until all are.
type Pacer struct{ starting chan struct{} }

// NewPacer returns one that keeps this computer's processors busy.
func NewPacer() Pacer { return Pacer{make(chan struct{}, 2*runtime.NumCPU())} }

// Detach waits for a turn, and is then [Detach]. The program should call [Started].
func (p Pacer) Detach(cmd *exec.Cmd, log string) (ID, error) {
	ours, theirs, err := os.Pipe()
	if err != nil {
		return ID{}, err
	}
	defer theirs.Close()
	p.starting <- struct{}{}
	go func() {
		defer ours.Close()
		_ = ours.SetReadDeadline(time.Now().Add(longestStart)) // A pipe takes one.
		_, _ = io.Copy(io.Discard, ours)                       // Either end of it is as good.
		<-p.starting
	}()
	cmd.ExtraFiles, cmd.Env = []*os.File{theirs}, append(cmd.Environ(), pacedVariable+"=1")
	return Detach(cmd, log)
}

// Started tells the [Pacer] that started this process, if one did, to go on.
func Started() {
	if os.Getenv(pacedVariable) != "" && os.Unsetenv(pacedVariable) == nil {
		_ = os.NewFile(3, "pacer").Close()
	}
}
