package state

import (
	"encoding/json"
	"fmt"
	"math"
	"time"

	"corpus/spec"
)

// Revision is a squad as it was at one digest.
type Revision struct {
	Digest   string
	Manifest spec.Manifest
	Files    spec.Tree
}

// KeepRevision stores a revision, unless it is there already.
func (tx *Tx) KeepRevision(r Revision) {
	if !tx.exec(`INSERT INTO squad_revisions (digest, manifest) VALUES ($1, $2) ON CONFLICT DO NOTHING`, r.Digest, encode(tx, r.Manifest)) {
		return
	}
	for name, file := range r.Files {
		blob := file.Digest()
		tx.exec(`INSERT INTO squad_blobs (digest, data) VALUES ($1, $2) ON CONFLICT DO NOTHING`, blob, append([]byte{}, file.Data...))
		tx.exec(`INSERT INTO squad_files (revision, path, blob, executable) VALUES ($1, $2, $3, $4)`, r.Digest, name, blob, file.Executable)
	}
}

// Revision returns a stored revision, or the empty one for the digest "". The
// transaction fails if the files do not have that digest.
func (tx *Tx) Revision(digest string) Revision {
	r := Revision{Digest: digest, Files: spec.Tree{}}
	if digest == "" {
		return r
	}
	type row struct {
		name string
		spec.File
	}
	r.Manifest, _ = first(tx, jsonColumn[spec.Manifest], `SELECT manifest FROM squad_revisions WHERE digest = $1`, digest)
	for _, f := range all(tx, func(f *row) []any { return []any{&f.name, &f.Data, &f.Executable} },
		`SELECT path, data, executable FROM squad_files JOIN squad_blobs ON digest = blob WHERE revision = $1`, digest) {
		r.Files[f.name] = f.File
	}
	if r.Files.Digest() != digest {
		tx.fail(Damaged(fmt.Sprintf("the squad revision %s is missing or altered", digest)))
	}
	return r
}

// Operation is the way in which a squad's installed revision changes.
type Operation string

// The operations.
const (
	// EditedFiles installs what is in the squad's folder.
	EditedFiles      Operation = "install"
	FeedbackRevision Operation = "feedback_revision"
	Promotion        Operation = "promotion"
	Restoration      Operation = "restoration"
)

// InstallKind is the kind of the action that changes a squad's installed revision.
const InstallKind = "squad-install"

// Install is the content of a squad-install action, and so of its receipt. It also
// decodes as the [spec.Squad] that it installs.
type Install struct {
	Operation Operation `json:"operation"`
	// Before is the digest that must be installed, and Digest the one that replaces it.
	Before string `json:"before"`
	Digest string `json:"digest"`

	// Feedback is the operator's preference, word for word.
	Feedback string `json:"feedback,omitempty"`
	// Replaces quotes the instructions that the revision rewrote.
	Replaces []string `json:"replaces,omitempty"`
	// By is the seat that drafted the revision.
	By string `json:"by,omitempty"`
	// Hearsay is set if a seat reported feedback that is in no message to it from the operator.
	Hearsay bool `json:"hearsay,omitempty"`
	// Campaign is the one that recommends a promotion, and Evidence what it found.
	Campaign string `json:"campaign,omitempty"`
	Evidence string `json:"evidence,omitempty"`
	// Cites is the receipt that witnessed the revision that is restored.
	Cites string `json:"cites,omitempty"`
}

// SquadReceipt is the receipt of a change of a squad's installed revision.
type SquadReceipt struct {
	Receipt
	Install Install
}

// SquadInstalls returns a squad's, oldest first.
func (tx *Tx) SquadInstalls(name string) (installs []SquadReceipt) {
	for _, receipt := range tx.Receipts(name, math.MaxInt32) {
		r := SquadReceipt{Receipt: receipt}
		if r.Kind == InstallKind && r.Target == name && json.Unmarshal(r.Content, &r.Install) == nil {
			installs = append(installs, r)
		}
	}
	return installs
}

// SquadProposal is an install that was asked for by other means than an edit.
type SquadProposal struct {
	// Action is the id that it has in the plan.
	Action     string
	Squad      string
	Generation int64
	Install    Install
	Made       time.Time
	Withdrawn  bool
}

func squadProposalColumns(p *SquadProposal) []any {
	return []any{&p.Action, &p.Squad, &p.Generation, decoded[Install]{&p.Install}, instant{&p.Made}, &p.Withdrawn}
}

const selectSquadProposals = `SELECT action, squad, p.generation, p.body, made, withdrawn FROM squad_proposals p`

// AddSquadProposal stores a proposal, or opens it again if it was withdrawn.
func (tx *Tx) AddSquadProposal(p SquadProposal) {
	tx.exec(`INSERT INTO squad_proposals (action, squad, generation, body, made) VALUES ($1, $2, $3, $4, $5)
		ON CONFLICT (action) DO UPDATE SET withdrawn = FALSE`, p.Action, p.Squad, p.Generation, encode(tx, p.Install), millis(p.Made))
}

// OpenSquadProposals returns the proposals that could still be applied, oldest first.
func (tx *Tx) OpenSquadProposals() []SquadProposal {
	return all(tx, squadProposalColumns, selectSquadProposals+` JOIN confirmed c
		ON c.kind = $1 AND c.name = squad AND c.generation = p.generation WHERE NOT withdrawn ORDER BY seq`, spec.KindSquad)
}

// UnappliedSquadProposals returns a squad's proposals that have no receipt, oldest first.
func (tx *Tx) UnappliedSquadProposals(squad string) []SquadProposal {
	return all(tx, squadProposalColumns, selectSquadProposals+` WHERE squad = $1 AND action NOT IN (SELECT action FROM receipts) ORDER BY seq`, squad)
}

// WithdrawSquadProposal takes a proposal out of the plan.
func (tx *Tx) WithdrawSquadProposal(action string) {
	tx.exec(`UPDATE squad_proposals SET withdrawn = TRUE WHERE action = $1`, action)
}

// RunBeganWith records the revision of a squad that a run has.
func (tx *Tx) RunBeganWith(run, squad, revision string) {
	tx.exec(`INSERT INTO squad_runs (run, squad, revision) VALUES ($1, $2, $3) ON CONFLICT DO NOTHING`, run, squad, revision)
}

// HasRevision reports whether a revision is in the store.
func (tx *Tx) HasRevision(digest string) bool {
	_, found := first(tx, column[string], `SELECT digest FROM squad_revisions WHERE digest = $1`, digest)
	return found
}
