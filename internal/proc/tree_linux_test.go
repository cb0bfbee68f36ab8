package proc

import (
	"io"
	"os"
	"os/exec"
	"testing"
	"time"
)

// Each process starts the next and ends, so none of those in a list of the processes
// is there by the time that the list has been read.
func TestKillCatchesAProcessThatKeepsForking(t *testing.T) {
	const hop = `if test $1 = 0; then exec sleep 60; fi; sh -c "$0" "$0" $(($1 - 1)) &`
	mark := Mark(time.Now().UnixNano())
	for range 10 {
		output, input, err := os.Pipe()
		if err != nil {
			t.Fatal(err)
		}
		cmd := exec.CommandContext(t.Context(), "sh", "-c", `read go; sh -c "$0" "$0" 80`, hop)
		cmd.Stdout = input
		start, err := cmd.StdinPipe()
		if err != nil || cmd.Start() != nil || mark.Put(cmd.Process.Pid) != nil {
			t.Fatal("cannot start it", err)
		}
		_, _, _ = input.Close(), start.Close(), cmd.Wait()
		if err := (Tree{Mark: mark}).Kill(); err != nil {
			t.Fatal(err)
		}
		_ = output.SetReadDeadline(time.Now().Add(20 * time.Second))
		if _, err := io.ReadAll(output); err != nil {
			_ = Tree{Mark: mark}.Kill()
			t.Fatal("one of them still holds the pipe:", err)
		}
		_ = output.Close()
	}
}
