// Package lab changes squads by the three ways besides an edit: from the operator's
// feedback, from a campaign's measurement, and back to a revision that a receipt
// witnessed. Each ends in a proposal, and none installs anything.
package lab

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"corpus/internal/prefix"
	"corpus/reconciler"
	"corpus/spec"
	"corpus/state"
)

// Lab works on one organisation's squads.
type Lab struct{ *reconciler.Reconciler }

// Proposed is a squad-install action that was asked for.
type Proposed struct {
	// ID is the action's, and once it is applied, the receipt's.
	ID        string          `json:"id"`
	Squad     string          `json:"squad"`
	Operation state.Operation `json:"operation"`
	Before    string          `json:"before"`
	After     string          `json:"after"`
	// Applied is set if this very change has been installed already.
	Applied bool `json:"applied"`
	// Untested is set for a revision that no trial has measured.
	Untested bool `json:"untested,omitempty"`
}

func proposed(id, name string, install state.Install, applied bool) Proposed {
	return Proposed{
		ID: id, Squad: name, Operation: install.Operation, Before: install.Before, After: install.Digest,
		Applied: applied, Untested: install.Operation == state.FeedbackRevision,
	}
}

func (l Lab) propose(tx *state.Tx, name string, install state.Install) (Proposed, error) {
	id, err := reconciler.ProposeInstall(tx, name, install, l.Now())
	return proposed(id, name, install, false), err
}

// installed returns the digest of a squad's installed revision.
func installed(tx *state.Tx, name string) (string, error) {
	squads := tx.Confirmed().Roster.Squads
	if squad, ok := squads[name]; ok {
		return squad.Digest, nil
	}
	if len(squads) == 0 {
		return "", fmt.Errorf("no squad %q is installed, or any other: declare it under squads, and run `corpus apply`", name)
	}
	return "", fmt.Errorf("no squad %q is installed (%s)", name, spec.Suggest(name, spec.Names(squads)))
}

// byPrefix returns the item whose id was typed, or the start of it.
func byPrefix[T any](items []T, id func(T) string, typed, noun, remedy string) (found T, err error) {
	ids := make([]string, len(items))
	for i, item := range items {
		ids[i] = id(item)
	}
	meant, err := prefix.Resolve(strings.ToLower(typed), ids, fmt.Errorf("%q is not the id of %s: %s", typed, noun, remedy))
	if err != nil {
		return found, err
	}
	return items[slices.Index(ids, meant)], nil
}

// Change is one change of a squad's installed revision, made or only proposed.
type Change struct {
	ID string    `json:"id"`
	At time.Time `json:"at"`
	state.Install
	// After is the digest that it installs.
	After  string `json:"after"`
	Signer string `json:"signer,omitempty"`
	// Status is "waiting", "stale" or "withdrawn" for one that is not applied.
	Status string `json:"status,omitempty"`
}

// History is all that a squad has been, oldest first.
type History struct {
	Squad string `json:"squad"`
	// Installed is empty for a squad that has been removed.
	Installed string `json:"installed"`
	// Earlier lists the other revisions that it has had.
	Earlier   []string `json:"earlier"`
	Receipts  []Change `json:"receipts"`
	Proposals []Change `json:"proposals"`
}

func receipts(tx *state.Tx, name string) (changes []Change) {
	for _, r := range tx.SquadInstalls(name) {
		changes = append(changes, Change{ID: r.ID, At: r.At, Signer: r.Signer, Install: r.Install, After: r.Install.Digest})
	}
	return changes
}

// lastReceipt returns the receipt of the installed revision.
func lastReceipt(tx *state.Tx, name string) (last Change) {
	if all := receipts(tx, name); len(all) > 0 {
		last = all[len(all)-1]
	}
	return last
}

// History returns a squad's revisions with their receipts.
func (l Lab) History(ctx context.Context, name string) (h History, err error) {
	err = l.Store.View(ctx, func(tx *state.Tx) (err error) {
		h = History{Squad: name, Earlier: []string{}, Receipts: receipts(tx, name), Proposals: []Change{}}
		if h.Installed, err = installed(tx, name); len(h.Receipts) == 0 {
			return err
		}
		for _, receipt := range h.Receipts {
			if receipt.After != h.Installed && !slices.Contains(h.Earlier, receipt.After) {
				h.Earlier = append(h.Earlier, receipt.After)
			}
		}
		generation := tx.Confirmed().Generations[spec.Key{Kind: spec.KindSquad, Name: name}]
		for _, p := range tx.UnappliedSquadProposals(name) {
			change := Change{ID: p.Action, At: p.Made.UTC(), Install: p.Install, After: p.Install.Digest, Status: "waiting"}
			if p.Withdrawn {
				change.Status = "withdrawn"
			} else if p.Generation != generation {
				change.Status = "stale"
			}
			h.Proposals = append(h.Proposals, change)
		}
		return nil
	})
	return h, err
}

// Restore proposes going back to what a receipt replaced or, with toAfter, to what it installed.
func (l Lab) Restore(ctx context.Context, name, receipt string, toAfter bool) (p Proposed, err error) {
	err = l.Store.Update(ctx, func(tx *state.Tx) error {
		current, err := installed(tx, name)
		if err != nil {
			return err
		}
		cited, err := byPrefix(receipts(tx, name), func(c Change) string { return c.ID }, receipt,
			"a receipt of the squad "+name, "see `corpus squad history "+name+"`")
		if err != nil {
			return err
		}
		target := cited.Before
		if toAfter {
			target = cited.After
		}
		switch last := lastReceipt(tx, name); {
		case target == "":
			return fmt.Errorf("the receipt %s replaced nothing: add --installed to return to what it installed", reconciler.Short(cited.ID))
		case target == current && last.Cites == cited.ID:
			p = proposed(last.ID, name, last.Install, true)
		case target == current:
			return fmt.Errorf("revision %s is the installed one already", reconciler.Short(target))
		default:
			p, err = l.propose(tx, name, state.Install{Operation: state.Restoration, Before: current, Digest: target, Cites: cited.ID})
		}
		return err
	})
	return p, err
}

// Withdraw takes a proposed install out of the plan.
func (l Lab) Withdraw(ctx context.Context, action string) error {
	return l.Store.Update(ctx, func(tx *state.Tx) error {
		p, err := byPrefix(tx.OpenSquadProposals(), func(p state.SquadProposal) string { return p.Action }, action,
			"a waiting revision, promotion or restoration", "see `corpus plan`; to drop an install, undo the edit")
		if err == nil {
			tx.WithdrawSquadProposal(p.Action)
		}
		return err
	})
}

// Summary is an installed squad.
type Summary struct {
	Name        string   `json:"name"`
	Installed   string   `json:"installed"`
	Description string   `json:"description,omitempty"`
	Agents      []string `json:"agents"`
	Seats       []string `json:"seats"`
}

// Squads lists the installed squads.
func (l Lab) Squads(ctx context.Context) ([]Summary, error) {
	return state.Read(ctx, l.Store, func(tx *state.Tx) []Summary {
		roster, list := tx.Confirmed().Roster, []Summary{}
		for _, name := range spec.Names(roster.Squads) {
			r := tx.Revision(roster.Squads[name].Digest)
			list = append(list, Summary{name, r.Digest, r.Manifest.Description, spec.Names(r.Manifest.Agents), append([]string{}, leaders(roster, name)...)})
		}
		return list
	})
}
