package state

import (
	"time"

	"corpus/internal/proc"
)

// Step is a process's claim to do the next thing that code does for a job.
type Step struct {
	ID, Job, Machine string
	Phase            Phase
	Process          proc.ID
	// Taken is set once a process that was started for the step has taken it over, and can be signalled.
	Taken bool
	Ended time.Time
}

func stepColumns(s *Step) []any {
	return []any{&s.ID, &s.Job, &s.Phase, &s.Machine, &s.Process.PID, &s.Process.Start, &s.Taken, instant{&s.Ended}}
}

const selectSteps = `SELECT id, job, phase, machine, pid, pid_start, taken, ended FROM steps`

// OpenSteps returns the steps that have not been seen to end.
func (tx *Tx) OpenSteps() []Step { return all(tx, stepColumns, selectSteps+` WHERE ended = 0`) }

// StepsSince returns the steps that are open, or ended at or after a time.
func (tx *Tx) StepsSince(since time.Time) []Step {
	return all(tx, stepColumns, selectSteps+` WHERE ended = 0 OR ended >= $1`, millis(since))
}

// ClaimStep records the intent to take a step. It fails if the job has an open one.
func (tx *Tx) ClaimStep(s Step) bool {
	return tx.exec(`INSERT INTO steps (id, job, phase, machine, pid, pid_start) VALUES ($1, $2, $3, $4, $5, $6) ON CONFLICT DO NOTHING`,
		s.ID, s.Job, s.Phase, s.Machine, s.Process.PID, s.Process.Start)
}

// PassStep records the process that has been started for a step, or with taken, lets
// that process take it over. It fails if one has, or if the step has been given up.
func (tx *Tx) PassStep(id string, to proc.ID, taken bool) (Step, bool) {
	if !tx.exec(`UPDATE steps SET pid = $2, pid_start = $3, taken = $4 WHERE id = $1 AND ended = 0 AND NOT taken`, id, to.PID, to.Start, taken) {
		return Step{}, false
	}
	return first(tx, stepColumns, selectSteps+` WHERE id = $1`, id)
}

// EndStep ends a step, provided that the same process still answers for it.
func (tx *Tx) EndStep(s Step, lost bool, now time.Time) bool {
	return tx.exec(`UPDATE steps SET lost = $4, ended = $5 WHERE id = $1 AND pid = $2 AND pid_start = $3 AND ended = 0`,
		s.ID, s.Process.PID, s.Process.Start, lost, millis(now))
}

// LostSteps returns how many of a job's last few steps lost their process.
func (tx *Tx) LostSteps(job string, few int) int {
	n, _ := first(tx, column[int], `SELECT COUNT(*) FROM (SELECT lost FROM steps WHERE job = $1 ORDER BY ended DESC LIMIT $2) AS latest WHERE lost`, job, few)
	return n
}
