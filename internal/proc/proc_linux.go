package proc

import (
	"context"
	"errors"
	"net"
	"os"
	"strconv"
	"strings"
	"sync"

	"github.com/prometheus/procfs"
	"golang.org/x/sys/unix"
)

var procFS = sync.OnceValues(procfs.NewDefaultFS)

// boot tells apart start times, which count from the last boot.
var boot = sync.OnceValues(func() (string, error) {
	id, err := os.ReadFile("/proc/sys/kernel/random/boot_id")
	first, _, _ := strings.Cut(string(id), "-")
	return first, err
})

func inspect(pid int) (info, error) {
	fs, fsErr := procFS()
	booted, bootErr := boot()
	if err := errors.Join(fsErr, bootErr); err != nil {
		return info{}, errors.New(err.Error()) // A missing /proc is not a missing process.
	}
	p, err := fs.Proc(pid)
	if err != nil {
		return info{}, err
	}
	stat, err := p.Stat()
	return info{
		ID:     ID{PID: pid, Start: booted + "-" + strconv.FormatUint(stat.Starttime, 10)},
		parent: stat.PPID, session: stat.Session,
		zombie: stat.State == "Z" && stat.NumThreads <= 1,
	}, err
}

func snapshot() ([]info, error) {
	all, err := procfs.AllProcs()
	table := make([]info, 0, len(all))
	for _, listed := range all {
		if p, err := inspect(listed.PID); err == nil {
			table = append(table, p)
		}
	}
	return table, err
}

// Put marks a process, and so all that it starts from now on.
//
// The mark is the limit on file locks. Linux has ignored that limit since 2.4.25,
// and unlike a variable or a process group it survives `env -i` and `setsid`.
func (m Mark) Put(pid int) error {
	return unix.Prlimit(pid, unix.RLIMIT_LOCKS, &unix.Rlimit{Cur: uint64(m), Max: unix.RLIM_INFINITY}, nil)
}

// Environ returns the variables, if any, that a marked process must start with.
func (Mark) Environ() []string { return nil }

// MarkOf returns the mark that a process carries, or zero.
func MarkOf(pid int) Mark {
	var limit unix.Rlimit
	if unix.Prlimit(pid, unix.RLIMIT_LOCKS, nil, &limit) != nil || limit.Cur == unix.RLIM_INFINITY {
		return 0
	}
	return Mark(limit.Cur)
}

// Adopts reports whether [Adopt] keeps every descendant below the caller.
const Adopts = true

// Adopt makes the caller the parent of every orphan among its descendants. It
// also stops other processes of the same user from reading the caller's memory.
func Adopt() error {
	return errors.Join(unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0), unix.Prctl(unix.PR_SET_DUMPABLE, 0, 0, 0, 0))
}

// Wait blocks, at no cost, until the process has ended or ctx is done.
func (id ID) Wait(ctx context.Context) error {
	fd, err := unix.PidfdOpen(id.PID, unix.PIDFD_NONBLOCK)
	if errors.Is(err, unix.ESRCH) {
		return nil
	} else if err != nil {
		return os.NewSyscallError("pidfd_open", err)
	}
	return waitReadable(ctx, fd, func() bool { return id.Presence() == Absent })
}

// Peer returns the pid of the process at the other end of a connection.
func Peer(conn *net.UnixConn) (int, error) {
	return socketOption(conn, func(fd int) (int, error) {
		peer, err := unix.GetsockoptUcred(fd, unix.SOL_SOCKET, unix.SO_PEERCRED)
		if err != nil {
			return 0, err
		}
		return int(peer.Pid), nil
	})
}
