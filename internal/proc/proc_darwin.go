package proc

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"strconv"

	"golang.org/x/sys/unix"
)

const (
	markVariable = "CORPUS_MARK="
	stateZombie  = 5 // SZOMB
)

func fromKernel(k *unix.KinfoProc) info {
	pid, start := int(k.Proc.P_pid), k.Proc.P_starttime
	session, _ := unix.Getsid(pid) // A zombie has none.
	return info{
		ID:     ID{PID: pid, Start: fmt.Sprintf("%d.%06d", start.Sec, start.Usec)},
		parent: int(k.Eproc.Ppid), session: session, zombie: k.Proc.P_stat == stateZombie,
	}
}

func inspect(pid int) (info, error) {
	found, err := unix.SysctlKinfoProcSlice("kern.proc.pid", pid)
	if err != nil {
		return info{}, err
	}
	if len(found) == 0 {
		return info{}, fs.ErrNotExist
	}
	return fromKernel(&found[0]), nil
}

func snapshot() ([]info, error) {
	all, err := unix.SysctlKinfoProcSlice("kern.proc.all")
	table := make([]info, len(all))
	for i := range all {
		table[i] = fromKernel(&all[i])
	}
	return table, err
}

func (p info) carries(m Mark) bool { return MarkOf(p.PID) == m }

// Put does nothing on macOS, where the mark is the variable from [Mark.Environ].
func (Mark) Put(int) error { return nil }

// Environ returns the variables, if any, that a marked process must start with.
func (m Mark) Environ() []string { return []string{markVariable + strconv.FormatUint(uint64(m), 10)} }

// MarkOf returns the mark that a process carries, or zero.
func MarkOf(pid int) Mark {
	arguments, _ := unix.SysctlRaw("kern.procargs2", pid) // Unreadable means another user's.
	_, rest, _ := bytes.Cut(arguments, []byte("\x00"+markVariable))
	digits, _, _ := bytes.Cut(rest, []byte{0})
	mark, _ := strconv.ParseUint(string(digits), 10, 64)
	return Mark(mark)
}

// Adopts reports whether [Adopt] keeps every descendant below the caller.
const Adopts = false

// Adopt does nothing on macOS, which gives every orphan to launchd.
func Adopt() error { return nil }

// Wait blocks, at no cost, until the process has ended or ctx is done.
func (id ID) Wait(ctx context.Context) error {
	queue, err := unix.Kqueue()
	if err != nil {
		return os.NewSyscallError("kqueue", err)
	}
	unix.CloseOnExec(queue)
	exit := unix.Kevent_t{Fflags: unix.NOTE_EXIT}
	unix.SetKevent(&exit, id.PID, unix.EVFILT_PROC, unix.EV_ADD)
	if _, err := unix.Kevent(queue, []unix.Kevent_t{exit}, nil, nil); err != nil {
		_ = unix.Close(queue)
		if errors.Is(err, unix.ESRCH) {
			return nil
		}
		return os.NewSyscallError("kevent", err)
	}
	_ = unix.SetNonblock(queue, true) // It only tells the runtime to poll the queue.
	return waitReadable(ctx, queue, func() bool {
		n, _ := unix.Kevent(queue, nil, make([]unix.Kevent_t, 1), &unix.Timespec{})
		return n > 0 || id.Presence() == Absent
	})
}

// Peer returns the pid of the process at the other end of a connection.
func Peer(conn *net.UnixConn) (int, error) {
	return socketOption(conn, func(fd int) (int, error) { return unix.GetsockoptInt(fd, unix.SOL_LOCAL, unix.LOCAL_PEERPID) })
}
