// Package census lists the processes that work for one clone: its loop, its supervisors
// and its jobs' steps. The list is on the clone's disk, so it can be read without the store.
package census

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strconv"
	"strings"

	"corpus/internal/proc"
	"corpus/internal/project"
)

// Role is what a process does.
type Role string

// The roles.
const (
	Loop       Role = "loop"
	Supervisor Role = "run"
	Step       Role = "step"
)

// Entry is one process, which may have been killed since it entered.
type Entry struct {
	Role Role
	// Task is the id of its run or step.
	Task    string
	Process proc.ID
}

const folder = "processes"

// file is empty, and its name says all. So it is never half written, and fits on a full disk.
func (e Entry) file(p project.Project) string {
	return p.State(folder, fmt.Sprintf("%s_%s_%d_%s", e.Role, e.Task, e.Process.PID, e.Process.Start))
}

// Enter lists the calling process until it calls leave.
func Enter(p project.Project, role Role, task string) (leave func(), err error) {
	self, err := proc.Self()
	if err != nil {
		return nil, err
	}
	file := Entry{role, task, self}.file(p)
	if err := errors.Join(os.MkdirAll(p.State(folder), 0o700), os.WriteFile(file, nil, 0o600)); err != nil {
		return nil, fmt.Errorf("list this process for `corpus down`: %w", err)
	}
	return func() { _ = os.Remove(file) }, nil // An entry that stays names a process that has gone.
}

// List returns the entries.
func List(p project.Project) (entries []Entry, err error) {
	files, err := os.ReadDir(p.State(folder))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	for _, file := range files {
		if parts := strings.Split(file.Name(), "_"); len(parts) == 4 {
			if pid, err := strconv.Atoi(parts[2]); err == nil && pid > 0 {
				entries = append(entries, Entry{Role(parts[0]), parts[1], proc.ID{PID: pid, Start: parts[3]}})
			}
		}
	}
	return entries, err
}

// Forget strikes off the processes of a task, or with "" the loops, that have gone.
func Forget(p project.Project, task string) {
	entries, _ := List(p) // An entry that stays does no harm.
	for _, e := range entries {
		if e.Task == task && e.Process.Gone() {
			_ = os.Remove(e.file(p))
		}
	}
}

// Clear strikes off every process, for a clone that they do not belong to.
func Clear(p project.Project) error { return os.RemoveAll(p.State(folder)) }
