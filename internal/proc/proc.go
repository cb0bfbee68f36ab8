// Package proc knows processes by id and start time, and ends whole trees of them.
package proc

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"syscall"
	"time"
)

// ID names one process for good: a pid alone may be used again.
type ID struct {
	PID int `json:"pid"`
	// Start is when it began, in a form that only this package interprets.
	Start string `json:"start"`
}

// Presence is the answer to whether a process lives.
type Presence int

// The answers. Unknown must never be taken for Absent.
const (
	Unknown Presence = iota
	Absent
	Present
)

// info is one row of the process table.
type info struct {
	ID
	parent, session int
	zombie          bool
	// mark is set where a snapshot reads it.
	mark Mark
}

// Find returns the identity of the process that has this pid now.
func Find(pid int) (ID, error) {
	p, err := inspect(pid)
	if err != nil {
		return ID{}, fmt.Errorf("look up process %d: %w", pid, err)
	}
	return p.ID, nil
}

// Self returns this process's identity.
func Self() (ID, error) { return Find(os.Getpid()) }

// Presence says whether the process lives.
func (id ID) Presence() Presence {
	p, err := inspect(id.PID)
	switch {
	case errors.Is(err, fs.ErrNotExist), errors.Is(err, syscall.ESRCH):
		return Absent
	case err != nil:
		return Unknown
	case p.Start != id.Start, p.zombie:
		return Absent
	}
	return Present
}

// Gone reports whether the process is known to have ended. The zero id has.
func (id ID) Gone() bool { return id.Presence() == Absent }

// Signal sends a signal to the process if it still lives.
func (id ID) Signal(signal syscall.Signal) {
	if id.Presence() == Present {
		_ = syscall.Kill(id.PID, signal) // It may end at any moment, which is as good.
	}
}

// Ancestry returns the process with this pid, then its parent, and so on.
func Ancestry(pid int) (line []ID) {
	for pid > 0 {
		p, err := inspect(pid)
		if err != nil {
			break
		}
		line, pid = append(line, p.ID), p.parent
	}
	return line
}

// Mark is a number that every process of one run carries and passes on, so that
// they can be found when their ancestors have gone.
type Mark uint64

// Tree selects the processes that belong to a run.
type Tree struct {
	// Mark selects those that carry it, and their descendants. Zero selects none.
	Mark Mark
	// Below selects the descendants of this process.
	Below int
	// Spare, if set, returns those to leave alone, with their descendants. It is asked
	// after each look at the process table, so that it knows of all that were seen.
	Spare func() ([]ID, error)
}

// killPatience is how long Kill waits for processes that SIGKILL does not end at once.
const killPatience = 5 * time.Second

// Kill ends every process of the tree but the caller, and returns when none is left.
func (t Tree) Kill() error {
	deadline := time.Now().Add(killPatience)
	for pause := time.Millisecond; ; pause = min(2*pause, 50*time.Millisecond) {
		members, err := t.Members()
		if err != nil || len(members) == 0 {
			return err
		}
		if time.Now().After(deadline) {
			return fmt.Errorf("process %d does not end", members[0].PID)
		}
		for _, member := range members {
			member.Signal(syscall.SIGKILL)
		}
		time.Sleep(pause)
	}
}

// Members returns the living processes of the tree, parents first.
func (t Tree) Members() ([]ID, error) {
	table, err := snapshot()
	if err != nil {
		return nil, fmt.Errorf("list processes: %w", err)
	}
	var spare []ID
	if t.Spare != nil {
		if spare, err = t.Spare(); err != nil {
			return nil, err
		}
	}
	children := map[int][]info{}
	var queue []info
	for _, p := range table {
		children[p.parent] = append(children[p.parent], p)
		if t.Below != 0 && p.parent == t.Below || t.Mark != 0 && p.carries(t.Mark) {
			queue = append(queue, p)
		}
	}
	var members []ID
	seen := map[int]bool{os.Getpid(): true}
	for i := 0; i < len(queue); i++ {
		p := queue[i]
		if seen[p.PID] || p.zombie || slices.Contains(spare, p.ID) {
			continue
		}
		seen[p.PID] = true
		members, queue = append(members, p.ID), append(queue, children[p.PID]...)
	}
	return members, nil
}

// ReapAdopted collects the children that have ended in a session other than the
// caller's, apart from the one given. Those are the orphans that [Adopt] brings,
// for which nothing else waits.
func ReapAdopted(except int) {
	table, _ := snapshot() // An orphan missed now is collected next time.
	self, err := inspect(os.Getpid())
	if err != nil {
		return
	}
	for _, p := range table {
		if p.zombie && p.parent == self.PID && p.session != self.session && p.PID != except {
			_, _ = syscall.Wait4(p.PID, nil, syscall.WNOHANG, nil)
		}
	}
}
