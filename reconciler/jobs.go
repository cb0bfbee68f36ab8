package reconciler

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"corpus/spec"
	"corpus/state"
)

// nameJobs says which open jobs an eviction hands to the heir.
func nameJobs(actions []Action, have Observed) {
	for i, action := range actions {
		var handed []string
		for _, job := range have.Jobs {
			if action.Heir != "" && slices.Contains([]string{job.Hands, job.Eyes, job.Coordinator}, action.Target) {
				handed = append(handed, job.ID)
			}
		}
		if len(handed) > 0 {
			actions[i].Reason += fmt.Sprintf("\n%s takes over its part in the jobs %s; one in which it may not take a turn is parked", action.Heir, strings.Join(handed, ", "))
		}
	}
}

// CancelJob ends a job, its turn and its lease. Its tree stays. Tend afterwards.
func CancelJob(tx *state.Tx, job state.Job, why string, now time.Time) {
	interrupt(tx, job.Turn, "its job was cancelled", now)
	MovedOn(tx, job, now)
	job.Phase, job.Note, job.Ended = state.JobCancelled, why, now
	tx.SaveJob(job)
}

// Park stops a job for a cause outside the work, and tells its coordinator. The caller saves the job.
func Park(tx *state.Tx, job *state.Job, resume state.Phase, why string, now time.Time) {
	job.Phase, job.Resume, job.Note = state.JobParked, resume, why
	Coordinate(tx, *job, fmt.Sprintf("is parked. `corpus job start %s` goes on with it once this is put right:\n\n%s", job.Request, Quote(why)), now)
}

// Coordinate tells a job's coordinator something that follows the job's name.
func Coordinate(tx *state.Tx, job state.Job, news string, now time.Time) {
	m := state.Message{Seat: job.Coordinator, Sender: spec.System, Cause: state.Notice, Text: Clip(naming(job) + news), Parent: job.Cause, Sent: now}
	_, _ = Post(tx, m) // Corpus's own text, once clipped, is never refused.
}

// MovedOn retracts what the operator has not read of a job that no longer waits for them.
func MovedOn(tx *state.Tx, job state.Job, now time.Time) { Retract(tx, naming(job), now) }

func naming(job state.Job) string { return fmt.Sprintf("Job %s, on request %s, ", job.ID, job.Request) }

// handOverJobs puts the heir in an evicted seat's place. The next step of each job
// gives the heir the turn or, if the heir may not take it, parks the job.
func (e effects) handOverJobs(seat, heir string) {
	e.tx.WithdrawQueued(seat, state.JobTurn, e.now)
	if turn := e.tx.Turns()[seat]; turn.Cause == state.JobTurn && turn.Status == state.Assigned {
		interrupt(e.tx, turn.ID, "its seat was evicted", e.now)
	}
	e.tx.HandOverRequests(seat, heir)
	for _, job := range e.tx.Jobs(false) {
		for _, holder := range []*string{&job.Hands, &job.Eyes, &job.Coordinator} {
			if *holder == seat {
				*holder = heir
				e.tx.SaveJob(job)
			}
		}
	}
}
