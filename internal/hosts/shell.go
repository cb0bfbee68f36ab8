package hosts

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"syscall"
	"time"

	"corpus/internal/plain"
	"corpus/internal/proc"
)

// keptOutput is how much of the end of a command's output [Room.Shell] returns.
const keptOutput = 8 << 10

// tethered runs its argument beside a process that ends their group once file 3 is closed.
const tethered = `( (read -r _ <&3; kill -KILL 0) >/dev/null 2>&1 & ); exec sh -c "$1" 3<&-`

// Shell runs a command line, with no terminal, in a room that holds nothing else, and returns
// the end of its output. All that it leaves running is ended, even if this process is killed.
// A command that ran and failed gives an [exec.ExitError].
func (r *Room) Shell(ctx context.Context, line string) (string, error) {
	output := &tail{limit: keptOutput}
	theirs, ours, err := os.Pipe()
	if err != nil {
		return "", err
	}
	defer ours.Close()
	defer theirs.Close()
	cmd := exec.CommandContext(ctx, "sh", "-c", tethered, "sh", line)
	cmd.ExtraFiles, cmd.SysProcAttr = []*os.File{theirs}, &syscall.SysProcAttr{Setsid: true}
	cmd.Stdout, cmd.Stderr, cmd.WaitDelay = output, output, time.Second
	if err := r.Start(cmd); err != nil {
		return "", err
	}
	err = cmd.Wait()
	if errors.Is(err, exec.ErrWaitDelay) { // It succeeded, and a child holds its output open.
		err = nil
	}
	err = errors.Join(err, proc.Tree{Mark: Mark(r.ID)}.Kill())
	return plain.Text(output.String()), err
}
