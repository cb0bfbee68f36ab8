package state

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"corpus/spec"
)

// Job is the work on one request, in one tree, under one lease.
type Job struct {
	ID      string `json:"id"`
	Request string `json:"request"`
	// Revision is that of the contract which the job last worked to.
	Revision int    `json:"revision"`
	Hands    string `json:"hands"`
	Eyes     string `json:"eyes"`
	// Coordinator is told when the job needs a decision, and Cause is its turn that started the job.
	Coordinator string `json:"coordinator"`
	Cause       int64  `json:"-"`
	Base        string `json:"base"`
	// Lease is the scope that it holds, as JSON. It stays text here, so that a lease
	// which cannot be read blocks other jobs and nothing else.
	Lease string `json:"-"`
	// Widened is what has been added to the contract's scope.
	Widened []string `json:"widened,omitempty"`
	// Past is set if the operator let it pass the leases that are only waiting.
	Past bool `json:"-"`

	Phase Phase `json:"phase"`
	// Resume is the phase that a parked job goes on with, and Note says why a job has stopped.
	Resume Phase  `json:"-"`
	Note   string `json:"note,omitempty"`
	// Facts are what the maker's next turn is told besides the contract.
	Facts string `json:"-"`
	// Turn is the maker's or reviewer's latest. It is 0 while a candidate is on its way to the reviewer's machine.
	Turn int64 `json:"-"`
	// Due is when to look again for a pushed change.
	Due   time.Time `json:"-"`
	Began time.Time `json:"began"`
	Ended time.Time `json:"ended,omitzero"`
}

// Phase is how far a job has got.
type Phase string

// The phases in which a job goes on by itself.
const (
	JobPreparing Phase = "preparing"
	JobMaking    Phase = "making"
	JobSealing   Phase = "sealing"
	JobReviewing Phase = "reviewing"
	JobLanding   Phase = "landing"
)

// The phases in which it waits for someone, and those in which it has ended.
const (
	JobPassed    Phase = "passed"
	JobPushed    Phase = "pushed"
	JobParked    Phase = "parked"   // Something outside the work went wrong.
	JobReturned  Phase = "returned" // The work did not pass.
	JobLanded    Phase = "landed"
	JobCancelled Phase = "cancelled"
)

// Waiting reports whether a job in this phase holds its lease with nobody at work.
func (p Phase) Waiting() bool {
	return p == JobPassed || p == JobPushed || p == JobParked || p == JobReturned
}

// Thread returns the key of the maker's conversation or, from 1, of a review's.
func (j Job) Thread(review int) string { return fmt.Sprintf("job/%s/%d", j.ID, review) }

// JobOfThread undoes [Job.Thread], and reports whether the key is a job's.
func JobOfThread(key string) (job string, review int, ok bool) {
	job, number, _ := strings.Cut(strings.TrimPrefix(key, "job/"), "/")
	review, _ = strconv.Atoi(number) // The comparison fails for what is no number.
	return job, review, spec.ValidName(job) && Job{ID: job}.Thread(review) == key
}

// threads returns the bounds of the keys of all its threads.
func (j Job) threads() (from, to string) { return "job/" + j.ID + "/", "job/" + j.ID + "/~" }

const jobFields = `id, request, revision, hands, eyes, coordinator, cause, base, lease, widened, past, phase, resume, note, facts, turn, due, began, ended`

func (tx *Tx) jobs(clauses string, args ...any) []Job {
	return checked(tx, all(tx, func(j *Job) []any {
		return []any{
			&j.ID, &j.Request, &j.Revision, &j.Hands, &j.Eyes, &j.Coordinator, &j.Cause, &j.Base, &j.Lease, decoded[[]string]{&j.Widened}, &j.Past,
			&j.Phase, &j.Resume, &j.Note, &j.Facts, &j.Turn, instant{&j.Due}, instant{&j.Began}, instant{&j.Ended},
		}
	}, `SELECT `+jobFields+` FROM jobs `+clauses, args...))
}

// openJobs selects by the index of open jobs, however many have ended.
const openJobs = `WHERE request IN (SELECT request FROM jobs WHERE ended = 0) AND ended = 0`

// Job returns one job, if it exists.
func (tx *Tx) Job(id string) (Job, bool) { return only(tx.jobs(`WHERE id = $1`, id)) }

// Jobs returns the jobs that have not ended, or all, oldest first.
func (tx *Tx) Jobs(endedToo bool) []Job {
	if endedToo {
		return tx.jobs(`ORDER BY seq`)
	}
	return tx.jobs(openJobs + ` ORDER BY seq`)
}

// HasJobs reports whether any job or step is open.
func (tx *Tx) HasJobs() bool {
	_, found := first(tx, column[int], `SELECT 1 FROM jobs WHERE ended = 0 UNION ALL SELECT 1 FROM steps WHERE ended = 0 LIMIT 1`)
	return found
}

// EndedJobs returns the latest jobs that have ended, newest first.
func (tx *Tx) EndedJobs(limit int) []Job {
	return tx.jobs(`WHERE ended > 0 ORDER BY seq DESC LIMIT $1`, limit)
}

// JobsFor returns a request's jobs, oldest first.
func (tx *Tx) JobsFor(request string) []Job {
	return tx.jobs(`WHERE request = $1 ORDER BY seq`, request)
}

// OpenJob returns the job of a request that has not ended, if there is one.
func (tx *Tx) OpenJob(request string) (Job, bool) {
	return only(tx.jobs(`WHERE request = $1 AND ended = 0`, request))
}

// JobOfTurn returns the open job whose latest turn this is, if there is one.
func (tx *Tx) JobOfTurn(turn int64) (Job, bool) {
	return only(tx.jobs(`WHERE ended = 0 AND turn > 0 AND turn = $1`, turn))
}

// JobIDs returns the id that equals prefix, or else a few that begin with it.
func (tx *Tx) JobIDs(prefix string) []string { return tx.matching("jobs", prefix) }

// SaveJob adds a job, giving it an id, or replaces one that has not ended.
func (tx *Tx) SaveJob(j Job) Job {
	if j.ID == "" {
		j.ID = tx.newID("jobs", "j-")
	}
	tx.exec(`INSERT INTO jobs (`+jobFields+`) VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, $15, $16, $17, $18, $19)
		ON CONFLICT (id) DO UPDATE SET revision = $3, hands = $4, eyes = $5, coordinator = $6, cause = $7, lease = $9, widened = $10, past = $11,
		phase = $12, resume = $13, note = $14, facts = $15, turn = $16, due = $17, ended = $19 WHERE jobs.ended = 0`,
		j.ID, j.Request, j.Revision, j.Hands, j.Eyes, j.Coordinator, j.Cause, j.Base, j.Lease, encode(tx, j.Widened), j.Past,
		j.Phase, j.Resume, j.Note, j.Facts, j.Turn, millis(j.Due), millis(j.Began), millis(j.Ended))
	return j
}

// DueJobs returns the jobs that have a step to take and nobody taking it, oldest first.
// The step after a turn waits until the turn's processes have gone.
func (tx *Tx) DueJobs(now time.Time) []Job {
	return tx.jobs(openJobs+` AND NOT EXISTS (SELECT 1 FROM steps WHERE job = jobs.id AND steps.ended = 0) AND (
		phase IN ('preparing', 'sealing', 'landing') OR phase = 'pushed' AND due <= $1 OR phase = 'reviewing' AND turn = 0
		OR phase IN ('making', 'reviewing') AND EXISTS (SELECT 1 FROM messages AS m WHERE m.id = jobs.turn AND m.ended > 0
			AND NOT EXISTS (SELECT 1 FROM runs WHERE runs.ended = 0 AND runs.thread = m.thread))) ORDER BY seq`, millis(now))
}

// NextLook returns when a pushed change is next to be looked for, which is zero for never.
func (tx *Tx) NextLook() time.Time {
	at, _ := first(tx, timeColumn, `SELECT COALESCE(MIN(due), 0) FROM jobs WHERE ended = 0 AND phase = 'pushed'`)
	return at
}

// Busy reports whether a run or a step is at work for a job.
func (tx *Tx) Busy(j Job) bool { return len(tx.BusyOn(j)) > 0 }

// BusyOn returns the machines on which one is.
func (tx *Tx) BusyOn(j Job) []string {
	from, to := j.threads()
	return all(tx, column[string], `SELECT machine FROM steps WHERE job = $1 AND ended = 0
		UNION ALL SELECT machine FROM runs WHERE ended = 0 AND thread >= $2 AND thread < $3`, j.ID, from, to)
}

// Lingering returns the jobs that have ended, and are still [Tx.Busy].
func (tx *Tx) Lingering() (jobs []Job) {
	for _, id := range all(tx, column[string], `SELECT job FROM steps WHERE ended = 0
		UNION SELECT thread FROM runs WHERE ended = 0 AND thread LIKE 'job/%' ORDER BY 1`) {
		id, _, _ = strings.Cut(strings.TrimPrefix(id, "job/"), "/")
		jobs = append(jobs, tx.jobs(`WHERE id = $1 AND ended > 0`, id)...)
	}
	return jobs
}

// JobCost returns what a job's turns have used, and whether the price of some of it is unknown.
func (tx *Tx) JobCost(j Job) (cost Spend, unpriced bool) {
	from, to := j.threads()
	cost, _ = first(tx, func(s *Spend) []any {
		return []any{dollars{func(usd float64) { s.USD = usd }}, &s.Tokens, &s.Turns, &unpriced}
	}, `SELECT SUM(nano_usd), COALESCE(SUM(input + output + cache_read + cache_write), 0), COALESCE(SUM(turns), 0),
		COUNT(CASE WHEN nano_usd IS NULL AND input + output > 0 THEN 1 END) > 0
		FROM ledger WHERE run IN (SELECT id FROM runs WHERE thread <> '' AND thread >= $1 AND thread < $2)`, from, to)
	return cost, unpriced
}

// TurnOutcome returns how a turn's host or supervisor said that it ended.
func (tx *Tx) TurnOutcome(turn int64) Outcome {
	end, _ := first(tx, jsonColumn[Detail], `SELECT body FROM events WHERE message > 0 AND message = $1 AND kind IN ('turn-end', 'exit')
		ORDER BY id DESC LIMIT 1`, turn)
	return end.Outcome
}

// LastLanded returns when work that a seat made or reviewed last landed, which is zero for never.
func (tx *Tx) LastLanded(seat string) time.Time {
	at, _ := first(tx, timeColumn, `SELECT COALESCE(MAX(ended), 0) FROM (SELECT MAX(ended) AS ended FROM jobs WHERE phase = 'landed' AND hands = $1
		UNION ALL SELECT MAX(ended) FROM jobs WHERE phase = 'landed' AND eyes = $1) AS latest`, seat)
	return at
}

// HandOverRequests puts one seat in another's place in the open requests.
func (tx *Tx) HandOverRequests(from, to string) {
	for _, role := range []string{"author", "hands", "eyes"} {
		tx.exec(`UPDATE requests SET `+role+` = $2 WHERE status = 'open' AND `+role+` = $1`, from, to)
	}
}
