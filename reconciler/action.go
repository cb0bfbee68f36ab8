package reconciler

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"

	"corpus/internal/budget"
	"corpus/spec"
	"corpus/state"
)

// Kind is a sort of action.
type Kind string

// The kinds of action.
const (
	OrgCreate  Kind = "org-create"
	OrgUpdate  Kind = "org-update"
	Trust      Kind = "trust"
	Distrust   Kind = "distrust"
	HostAdd    Kind = "host-add"
	HostUpdate Kind = "host-update"
	HostRemove Kind = "host-remove"
	Spawn      Kind = "spawn"
	Update     Kind = "update"
	Evict      Kind = "evict"
)

// Terms are what the operator confirms. An action's id is a digest of them and of
// the organisation's identity, so nothing that drifts may be here.
type Terms struct {
	Kind   Kind   `json:"kind"`
	Target string `json:"target"`
	// Generation is that of the part which the action replaces.
	Generation int64 `json:"generation"`
	// Content is what the part becomes, or nil if it is removed.
	Content json.RawMessage `json:"content,omitempty"`
	// Heir takes over what an evicted seat held.
	Heir string `json:"heir,omitempty"`
	// Desk is the archived desk that a returning seat gets back.
	Desk string `json:"desk,omitempty"`
	// Raised is when a suggestion was made, so that confirming one does not cover a later one.
	Raised int64 `json:"raised,omitempty"`
}

// Action is one proposed change.
type Action struct {
	ID string `json:"id"`
	Terms
	Reason  string         `json:"reason"`
	Changes []state.Change `json:"changes,omitempty"`
	// Evidence holds the eviction tests that a candidate failed.
	Evidence []string `json:"evidence,omitempty"`
	// Signal is the reading of a budget that led to it.
	Signal *budget.Reading `json:"signal,omitempty"`
	// Warnings are what the operator must not overlook.
	Warnings []string `json:"warnings,omitempty"`
	// Operation and Capabilities say how a squad's revision came about, and what its agents gain and lose.
	Operation    state.Operation `json:"operation,omitempty"`
	Capabilities []string        `json:"capabilities,omitempty"`
	// Blocked says why the action cannot be applied as things are, even if it is confirmed.
	Blocked string `json:"blocked,omitempty"`
	// Obligations are the open ones that go to the heir, as things stand.
	Obligations []string `json:"obligations,omitempty"`
	// Needs lists the actions that must be applied with it.
	Needs     []string `json:"needs,omitempty"`
	Confirmed bool     `json:"confirmed"`

	// Part is the part of the organisation that it changes.
	Part spec.Key `json:"-"`
}

// Effect sorts actions for display.
type Effect int

// The effects.
const (
	Changes Effect = iota
	Adds
	Removes
)

// Effect says whether the action adds, changes or removes something.
func (k Kind) Effect() Effect {
	switch k {
	case OrgCreate, Trust, HostAdd, MachineAdd, Spawn, GoalAdd, SeatProposal, ObligationAdd:
		return Adds
	case ObligationCancel, GoalWithdraw, Distrust, HostRemove, MachineRemove, SquadRemove, Evict, EvictionCandidate:
		return Removes
	default:
		return Changes
	}
}

// idBytes makes it infeasible to craft other content under an id that was confirmed.
const idBytes = 16

// Digest returns an id for a value that JSON can encode.
func Digest[T any](value T) string {
	sum := sha256.Sum256(encode(value))
	return hex.EncodeToString(sum[:idBytes])
}

// encode returns the JSON of one of corpus's own values, which cannot fail.
func encode[T any](value T) json.RawMessage {
	text, err := json.Marshal(value)
	if err != nil {
		panic(err)
	}
	return text
}

func (t Terms) id(org state.Organisation) string {
	return Digest(struct {
		Organisation state.Organisation `json:"organisation"`
		Terms
	}{org, t})
}

// Short returns as much of an id as a person needs.
func Short(id string) string { return id[:min(len(id), 10)] }
