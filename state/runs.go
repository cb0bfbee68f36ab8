package state

import (
	"time"

	"corpus/internal/proc"
)

// Run is one life of an agent process.
type Run struct {
	ID, Seat, Host, Machine string
	Holder                  int64
	// Thread is the key of the one [Thread] that it serves.
	Thread string
	// Config is a digest of the declarations that the run began with.
	Config string
	// Process answers for the run: the one that claimed it, until its supervisor has been started.
	Process proc.ID
	// Supervised is set once the supervisor has taken over, and can be signalled.
	Supervised bool
	Model      string
	// Stop says why the run has been told to end.
	Stop                Stop
	Began, Ready, Ended time.Time
}

// Stop is a reason for ending a run.
type Stop string

// The reasons.
const (
	StopIdle      Stop = "it has nothing more to do"
	StopElsewhere Stop = "its next turn is in another folder"
	StopOutdated  Stop = "its declaration has changed"
	StopHomeless  Stop = "its project has been moved or removed"
	StopBudget    Stop = "a budget is used up"
	StopEvicted   Stop = "its seat was evicted"
	StopMoved     Stop = "its seat has moved to another machine"
	StopOperator  Stop = "the operator stopped it"
)

func runColumns(r *Run) []any {
	return []any{
		&r.ID, &r.Seat, &r.Host, &r.Machine, &r.Holder, &r.Thread, &r.Config, &r.Process.PID, &r.Process.Start,
		&r.Supervised, &r.Model, &r.Stop, instant{&r.Began}, instant{&r.Ready}, instant{&r.Ended},
	}
}

const selectRuns = `SELECT id, seat, host, machine, holder, thread, config, pid, pid_start, supervised, model, stop, began, ready, ended FROM runs`

// LiveRuns returns the runs that have not been seen to end, by seat.
func (tx *Tx) LiveRuns() map[string]Run {
	return byName(all(tx, runColumns, selectRuns+` WHERE ended = 0`), func(r Run) string { return r.Seat })
}

// Run returns one run, if it exists.
func (tx *Tx) Run(id string) (Run, bool) {
	return first(tx, runColumns, selectRuns+` WHERE id = $1`, id)
}

// ClaimRun records the intent to start a run. It fails if the seat has one.
func (tx *Tx) ClaimRun(r Run) bool {
	return tx.exec(`INSERT INTO runs (id, seat, host, machine, holder, config, pid, pid_start, began, thread)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10) ON CONFLICT DO NOTHING`,
		r.ID, r.Seat, r.Host, r.Machine, r.Holder, r.Config, r.Process.PID, r.Process.Start, millis(r.Began), r.Thread)
}

// Launched records the supervisor that has been started for a run.
func (tx *Tx) Launched(id string, supervisor proc.ID) {
	tx.exec(`UPDATE runs SET pid = $2, pid_start = $3 WHERE id = $1 AND ended = 0 AND NOT supervised`, id, supervisor.PID, supervisor.Start)
}

// Supervise lets one supervisor take over a run. It fails if another has, or if the
// run has been given up.
func (tx *Tx) Supervise(id string, supervisor proc.ID) bool {
	return tx.exec(`UPDATE runs SET pid = $2, pid_start = $3, supervised = TRUE WHERE id = $1 AND ended = 0 AND NOT supervised`,
		id, supervisor.PID, supervisor.Start)
}

// RunReady records that a run's agent can take a turn.
func (tx *Tx) RunReady(id, model string, now time.Time) {
	tx.exec(`UPDATE runs SET model = $2, ready = CASE ready WHEN 0 THEN $3 ELSE ready END WHERE id = $1`, id, model, millis(now))
}

// StopRun tells a run to end.
func (tx *Tx) StopRun(id string, why Stop) {
	tx.exec(`UPDATE runs SET stop = $2 WHERE id = $1 AND ended = 0 AND stop = ''`, id, why)
}

// EndRun records that a run's processes have gone. It fails if that is known already.
func (tx *Tx) EndRun(id string, now time.Time) bool {
	return tx.exec(`UPDATE runs SET ended = $2 WHERE id = $1 AND ended = 0`, id, millis(now))
}

// SupervisorsSince returns the supervisors of a machine's runs that ended at or after a time.
func (tx *Tx) SupervisorsSince(machine string, since time.Time) []proc.ID {
	return all(tx, processColumns, `SELECT pid, pid_start FROM runs WHERE ended > 0 AND ended >= $2 AND machine = $1 AND supervised`, machine, millis(since))
}

// ForgetProcesses makes the runs and steps that have ended name no process to signal or wait for.
func (tx *Tx) ForgetProcesses() {
	tx.exec(`UPDATE runs SET pid = 0, pid_start = '', supervised = FALSE WHERE ended > 0 AND pid <> 0`)
	tx.exec(`UPDATE steps SET pid = 0, pid_start = '', taken = FALSE WHERE ended > 0 AND pid <> 0`)
}

func processColumns(p *proc.ID) []any { return []any{&p.PID, &p.Start} }
