package state

import (
	"time"

	"corpus/spec"
)

// Request asks for one change.
type Request struct {
	ID string `json:"id"`
	// Contract is the latest revision.
	Contract
	Part string `json:"part,omitempty"`
	// Needs are the parts and requests that must land first, besides those that its part needs.
	Needs    []string `json:"needs,omitempty"`
	Author   string   `json:"author"`
	Declared bool     `json:"declared,omitempty"`
	// Hands and Eyes are empty for the roster's builder and reviewer.
	Hands  string        `json:"hands,omitempty"`
	Eyes   string        `json:"eyes,omitempty"`
	Status RequestStatus `json:"status"`
}

// RequestStatus says whether a request is still wanted.
type RequestStatus string

// The statuses of a request.
const (
	RequestOpen      RequestStatus = "open"
	RequestLanded    RequestStatus = "landed"
	RequestWithdrawn RequestStatus = "withdrawn"
)

func (tx *Tx) requests(where string, args ...any) []Request {
	return all(tx, func(r *Request) []any {
		return []any{&r.ID, &r.Part, decoded[[]string]{&r.Needs}, &r.Author, &r.Declared, &r.Hands, &r.Eyes, &r.Status, decoded[Contract]{&r.Contract}}
	}, `SELECT id, part, needs, author, declared, hands, eyes, status, (SELECT body FROM contracts WHERE owner = id ORDER BY n DESC LIMIT 1)
		FROM requests WHERE `+where+` ORDER BY seq`, args...)
}

// Request returns one request, if it exists.
func (tx *Tx) Request(id string) (Request, bool) { return only(tx.requests(`id = $1`, id)) }

// Requests returns the open requests, or all, oldest first.
func (tx *Tx) Requests(closedToo bool) []Request {
	if closedToo {
		return tx.requests(`TRUE`)
	}
	return tx.requests(`status = 'open'`)
}

// RequestsFor returns the requests that deliver a part, oldest first.
func (tx *Tx) RequestsFor(part string) []Request {
	return tx.requests(`part <> '' AND part = $1`, part)
}

// RequestIDs returns the id that equals prefix, or else a few that begin with it.
func (tx *Tx) RequestIDs(prefix string) []string { return tx.matching("requests", prefix) }

// SaveRequest stores a request with the given contract, which becomes a new revision
// if it differs from the last. A request with no id is given one.
func (tx *Tx) SaveRequest(r Request, contract spec.Contract, by string, now time.Time) Request {
	if r.ID == "" {
		r.ID, r.Status = tx.newID("requests", "r-"), RequestOpen
	}
	tx.exec(`INSERT INTO requests (id, part, needs, author, declared, hands, eyes, status) VALUES ($1, $2, $3, $4, $5, $6, $7, $8)
		ON CONFLICT (id) DO UPDATE SET hands = $6, eyes = $7`, r.ID, r.Part, encode(tx, r.Needs), r.Author, r.Declared, r.Hands, r.Eyes, r.Status)
	if r.Contract = Contracts.Last(tx, r.ID); !contract.Equal(r.Contract.Contract) {
		r.Contract = Contract{Revision: r.Revision + 1, Contract: contract, By: by, At: now.UTC()}
		Contracts.Put(tx, r.ID, r.Revision, r.Contract)
	}
	return r
}

// CloseRequest gives a request its last status. One that was withdrawn can still be seen to land.
func (tx *Tx) CloseRequest(id string, status RequestStatus) bool {
	return tx.exec(`UPDATE requests SET status = $2 WHERE id = $1 AND status NOT IN ('landed', $2)`, id, status)
}
