package proc

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"strconv"
	"strings"
	"sync"

	"golang.org/x/sys/unix"
)

// boot tells apart start times, which count from the last boot.
var boot = sync.OnceValues(func() (string, error) {
	id, err := os.ReadFile("/proc/sys/kernel/random/boot_id")
	first, _, _ := strings.Cut(string(id), "-")
	return first, err
})

// inspect reads five fields of a process's stat file. The procfs library would take most of
// the time of a snapshot, which every run's end waits for, and add to every command's start.
func inspect(pid int) (info, error) {
	booted, err := boot()
	if err != nil {
		return info{}, errors.New(err.Error()) // A missing /proc is not a missing process.
	}
	fd, err := unix.Open("/proc/"+strconv.Itoa(pid)+"/stat", unix.O_RDONLY|unix.O_CLOEXEC, 0)
	if err != nil {
		return info{}, err
	}
	defer unix.Close(fd)
	var stat [1024]byte
	n, err := unix.Read(fd, stat[:])
	if err != nil {
		return info{}, err
	}
	p, err := parseStat(string(stat[:n]))
	p.PID, p.Start = pid, booted+"-"+p.Start
	return p, err
}

func parseStat(stat string) (info, error) {
	const state, parent, session, threads, start = 0, 1, 3, 17, 19 // After the name, which may hold anything.
	fields := strings.Fields(stat[strings.LastIndexByte(stat, ')')+1:])
	if len(fields) <= start {
		return info{}, fmt.Errorf("%q is not a process's stat", stat)
	}
	p := info{Start: fields[start], zombie: fields[state] == "Z" && (fields[threads] == "0" || fields[threads] == "1")}
	var parentErr, sessionErr error
	p.parent, parentErr = strconv.Atoi(fields[parent])
	p.session, sessionErr = strconv.Atoi(fields[session])
	return p, errors.Join(parentErr, sessionErr)
}

// maxListings bounds a snapshot on a machine whose processes never stop ending.
const maxListings = 100

// snapshot reads the process table. A process that has ended by the time that it is read
// may have left a child which the list lacks, so the list is then read again for new ones.
func snapshot() (table []info, err error) {
	read := map[int]bool{}
	for i, whole := 0, false; !whole && i < maxListings; i++ {
		all, err := os.ReadDir("/proc")
		if err != nil {
			return nil, err
		}
		whole = true
		for _, listed := range all {
			pid, err := strconv.Atoi(listed.Name())
			if err != nil || read[pid] {
				continue
			}
			read[pid] = true
			mark := MarkOf(pid) // First, so that it is true of a process that is then found alive.
			p, err := inspect(pid)
			if p.mark, whole = mark, whole && err == nil && !p.zombie; err == nil {
				table = append(table, p)
			}
		}
	}
	return table, nil
}

func (p info) carries(m Mark) bool { return p.mark == m }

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
