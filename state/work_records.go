package state

import (
	"fmt"
	"time"

	"corpus/spec"
)

// Records is a table of records that are numbered from 1 for each owner.
type Records[T any] string

// The records of work. Contracts belong to a request, acceptances to a goal and the rest to a job.
const (
	Contracts   Records[Contract]   = "contracts"
	Attempts    Records[Attempt]    = "attempts"
	Candidates  Records[Sealed]     = "sealed"
	Reviews     Records[Review]     = "reviews"
	Landings    Records[Landing]    = "landings"
	Acceptances Records[Acceptance] = "acceptances"
)

// Of returns an owner's records in order.
func (r Records[T]) Of(tx *Tx, owner string) []T {
	return checked(tx, all(tx, jsonColumn[T], `SELECT body FROM `+string(r)+` WHERE owner = $1 ORDER BY n`, owner))
}

// Last returns an owner's latest record, which is zero if there is none.
func (r Records[T]) Last(tx *Tx, owner string) T {
	record, _ := only(checked(tx, all(tx, jsonColumn[T], `SELECT body FROM `+string(r)+` WHERE owner = $1 ORDER BY n DESC LIMIT 1`, owner)))
	return record
}

// Put stores an owner's nth record.
func (r Records[T]) Put(tx *Tx, owner string, n int, record T) {
	tx.exec(`INSERT INTO `+string(r)+` (owner, n, body) VALUES ($1, $2, $3) ON CONFLICT (owner, n) DO UPDATE SET body = $3`, owner, n, encode(tx, record))
}

// Contract is one revision of a request.
type Contract struct {
	Revision int `json:"revision"`
	spec.Contract
	By string    `json:"by"`
	At time.Time `json:"at"`
	// Amendments counts the times that work on it has gone back to a maker.
	Amendments int `json:"amendments"`
}

// Attempt is one turn of a maker.
type Attempt struct {
	N        int       `json:"n"`
	Seat     string    `json:"seat"`
	Revision int       `json:"revision"`
	Turn     int64     `json:"turn"`
	At       time.Time `json:"at"`
}

// Sealed is a candidate: a commit whose parent is its job's base.
type Sealed struct {
	N        int       `json:"n"`
	Attempt  int       `json:"attempt"`
	Maker    string    `json:"maker"`
	Revision int       `json:"revision"`
	Commit   string    `json:"commit"`
	Tree     string    `json:"tree"`
	Ref      string    `json:"ref"`
	Changed  []string  `json:"changed"`
	Checks   []Check   `json:"checks,omitempty"`
	At       time.Time `json:"at"`
	// Remote is the one that it has been pushed to, if any.
	Remote string `json:"remote,omitempty"`
	// Fault says why it went to no review.
	Fault string `json:"fault,omitempty"`
}

const candidateRefs = "refs/corpus/candidates/"

// CandidateRef returns the ref that keeps a job's nth candidate.
func CandidateRef(job string, n int) string { return fmt.Sprintf("%s%s/%d", candidateRefs, job, n) }

// PushedRef returns the ref that keeps what was pushed of a job as a branch of its own.
func PushedRef(job string) string { return "refs/corpus/pushed/" + job }

// Check is the outcome of one command.
type Check struct {
	Command string `json:"command"`
	// Failure is empty if it passed. Output is the end of what a failure printed.
	Failure string `json:"failure,omitempty"`
	Output  string `json:"output,omitempty"`
}

// Review is one seat's look at one commit, against one revision.
type Review struct {
	N         int       `json:"n"`
	Seat      string    `json:"seat"`
	Revision  int       `json:"revision"`
	Commit    string    `json:"commit"`
	Candidate int       `json:"candidate"`
	Turn      int64     `json:"turn"`
	Verdict   Verdict   `json:"verdict,omitempty"`
	Text      string    `json:"text,omitempty"`
	At        time.Time `json:"at"`
}

// Verdict is a reviewer's judgment. It is empty until one is given.
type Verdict string

// The verdicts.
const (
	Pass  Verdict = "pass"
	Amend Verdict = "amend"
	Fail  Verdict = "fail"
)

// Landing is one try at putting a candidate on the branch: first the intent, and in the end the receipt.
type Landing struct {
	N         int           `json:"n"`
	By        string        `json:"by"`
	Status    LandingStatus `json:"status"`
	Candidate string        `json:"candidate"`
	Branch    string        `json:"branch"`
	// Shared is the remote whose branch it is, if not the clone's own.
	Shared string `json:"shared,omitempty"`
	// Commit is the merged result, and Onto its parent.
	Commit string `json:"commit,omitempty"`
	Onto   string `json:"onto,omitempty"`
	// Remote and Head are where Commit is pushed instead, and Announced is set once
	// the declared command has succeeded.
	Remote    string `json:"remote,omitempty"`
	Head      string `json:"head,omitempty"`
	Announced bool   `json:"announced,omitempty"`
	// SeenAt is the remote's tip when the change was first seen there.
	SeenAt string    `json:"seenAt,omitempty"`
	Checks []Check   `json:"checks,omitempty"`
	Note   string    `json:"note,omitempty"`
	At     time.Time `json:"at"`
}

// LandingStatus is how far a landing has got.
type LandingStatus string

// The statuses of a landing.
const (
	LandingRefused   LandingStatus = "refused"
	LandingIntended  LandingStatus = "intended"
	LandingAbandoned LandingStatus = "abandoned" // It was intended, and seen not to have happened.
	LandingPushed    LandingStatus = "pushed"
	LandingDone      LandingStatus = "landed"
)

// Acceptance is the operator's word that a goal is met.
type Acceptance struct {
	Evidence string    `json:"evidence"`
	At       time.Time `json:"at"`
	// Unlanded lists the parts that had not landed then.
	Unlanded []string `json:"unlanded,omitempty"`
}
