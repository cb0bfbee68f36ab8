package testkit

import (
	"io"
	"os"
	"os/exec"
	"strings"
	"sync"
	"testing"

	"github.com/creack/pty"
)

// Terminal is a corpus command on a pseudo-terminal.
type Terminal struct {
	tb   testing.TB
	cmd  *exec.Cmd
	tty  *os.File
	mu   sync.Mutex
	text strings.Builder
	read int
}

// Terminal starts a corpus command on a pseudo-terminal.
func (o *Org) Terminal(args ...string) *Terminal {
	o.tb.Helper()
	t := &Terminal{tb: o.tb, cmd: o.Command("corpus", args...)}
	var err error
	if t.tty, err = pty.StartWithSize(t.cmd, &pty.Winsize{Rows: 40, Cols: 120}); err != nil {
		o.tb.Fatal(err)
	}
	o.tb.Cleanup(func() { _ = t.tty.Close() })
	go func() { _, _ = io.Copy(screen{t}, t.tty) }()
	return t
}

type screen struct{ *Terminal }

func (s screen) Write(p []byte) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.text.Write(p)
}

// Output returns all that the command has written.
func (t *Terminal) Output() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.text.String()
}

// Expect waits for text to appear after what was last expected.
func (t *Terminal) Expect(text string) {
	t.tb.Helper()
	if !Eventually(func() bool { return strings.Contains(t.Output()[t.read:], text) }) {
		t.tb.Fatalf("%q did not appear in:\n%s", text, t.Output())
	}
	t.read += strings.Index(t.Output()[t.read:], text) + len(text)
}

// Type sends keys.
func (t *Terminal) Type(keys string) {
	t.tb.Helper()
	if _, err := t.tty.WriteString(keys); err != nil {
		t.tb.Fatal(err)
	}
}

// Exits waits for the command and checks its exit code.
func (t *Terminal) Exits(want int) {
	t.tb.Helper()
	_ = t.cmd.Wait()
	if got := t.cmd.ProcessState.ExitCode(); got != want {
		t.tb.Fatalf("the exit code is %d, want %d:\n%s", got, want, t.Output())
	}
}
