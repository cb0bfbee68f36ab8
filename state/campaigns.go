package state

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
)

// Artifact is one lasting record of a campaign.
type Artifact struct {
	Campaign string `json:"-"`
	Kind     string `json:"kind"`
	// Name tells it from others of its kind, if there may be several.
	Name   string          `json:"name,omitempty"`
	Digest string          `json:"digest"`
	Body   json.RawMessage `json:"body"`
}

// ArtifactKind names the artifacts of one type.
type ArtifactKind[T any] string

// Add stores an artifact with its digest. One that is there already stays as it is.
func (k ArtifactKind[T]) Add(tx *Tx, campaign, name string, value T) {
	body := encode(tx, value)
	sum := sha256.Sum256([]byte(body))
	tx.exec(`INSERT INTO campaign_artifacts (campaign, kind, name, digest, body) VALUES ($1, $2, $3, $4, $5) ON CONFLICT DO NOTHING`,
		campaign, string(k), name, hex.EncodeToString(sum[:]), body)
}

// Get returns one artifact, or nil.
func (k ArtifactKind[T]) Get(tx *Tx, campaign, name string) *T {
	value, _ := first(tx, jsonColumn[*T], `SELECT body FROM campaign_artifacts WHERE kind = $1 AND campaign = $2 AND name = $3`, string(k), campaign, name)
	return value
}

// All returns the artifacts of a campaign, or of all if it is "", oldest first.
func (k ArtifactKind[T]) All(tx *Tx, campaign string) []T {
	return all(tx, jsonColumn[T], `SELECT body FROM campaign_artifacts WHERE kind = $1 AND $2 IN ('', campaign) ORDER BY seq`, string(k), campaign)
}

// Artifacts returns a campaign's artifacts of every kind, oldest first.
func (tx *Tx) Artifacts(campaign string) []Artifact {
	return all(tx, func(a *Artifact) []any {
		return []any{&a.Campaign, &a.Kind, &a.Name, &a.Digest, decoded[json.RawMessage]{&a.Body}}
	}, `SELECT campaign, kind, name, digest, body FROM campaign_artifacts WHERE campaign = $1 ORDER BY seq`, campaign)
}

// SquadTurn is a turn that a seat took with a revision of its squad.
type SquadTurn struct {
	Message
	Installed string
}

// SquadTurns returns the latest turns that ended with a squad, newest first.
func (tx *Tx) SquadTurns(squad string, limit int) []SquadTurn {
	return all(tx, func(t *SquadTurn) []any { return append(messageColumns(&t.Message), &t.Installed) },
		`SELECT m.*, s.revision FROM (`+selectMessages+`) AS m JOIN squad_runs s ON s.run = m.run
		WHERE s.squad = $1 AND m.began > 0 AND m.ended > 0 ORDER BY m.id DESC LIMIT $2`, squad, limit)
}
