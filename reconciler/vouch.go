package reconciler

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"

	"corpus/internal/confirm"
	"corpus/internal/site"
	"corpus/spec"
	"corpus/state"
)

// part returns the part of the organisation that an action of this kind changes.
func (k Kind) part(target string) (key spec.Key, ok bool) {
	switch key.Name = target; k {
	case OrgCreate, OrgUpdate:
		key = spec.Key{Kind: spec.KindOrg}
	case Trust, Distrust:
		key.Kind = spec.KindOperator
	case MachineAdd, MachineUpdate, MachineRemove:
		key.Kind = spec.KindMachine
	case HostAdd, HostUpdate, HostRemove:
		key.Kind = spec.KindHost
	case Spawn, Update, Evict, SeatProposal, EvictionCandidate:
		key.Kind = spec.KindSeat
	case SquadInstall, SquadRemove:
		key.Kind = spec.KindSquad
	case GoalAdd, GoalUpdate, GoalWithdraw:
		key.Kind = spec.KindGoal
	case ObligationAdd, ObligationUpdate, ObligationCancel:
		key.Kind = spec.KindObligation
	default:
	}
	return key, key.Kind != ""
}

// founders returns every key that a store says has been the founder's.
func founders(tx *state.Tx) (keys []string) {
	for _, receipt := range tx.Receipts("", math.MaxInt32) {
		if key := replacedKey(receipt); key != "" {
			keys = append(keys, key)
		}
	}
	if key := state.Founder.Get(tx); key != "" {
		keys = append(keys, key)
	}
	return keys
}

// replacedKey returns the key that a receipt of a recovery gave up.
func replacedKey(receipt state.Receipt) (key string) {
	if receipt.Kind == Recovery && len(receipt.Changes) > 0 {
		_ = json.Unmarshal(receipt.Changes[0].Before, &key) // What is no key replaces none.
	}
	return key
}

// vouch checks what a shared store calls confirmed, so that this machine takes no other's
// word for it: each part must be the content of an action that a trusted key has signed.
// A demotion is exempt, since it may rest on a standing confirmation and runs nothing.
func (r *Reconciler) vouch(tx *state.Tx, parts map[spec.Key]json.RawMessage, settled bool) error {
	at, err := site.Load(r.Project) // The operator may have joined again since this process began.
	if err != nil || at.Organisation == "" {
		return cmp.Or(err, errors.New("this clone has left the shared organisation"))
	}
	if len(at.Founders) == 0 {
		if at.Founders = founders(tx); settled && len(at.Founders) > 0 {
			if err := at.Save(r.Project); err != nil {
				return err
			}
		}
	}
	a := newAudit(tx, at)
	for key, body := range parts {
		if body == nil || key.Kind == spec.KindDemotion {
			continue
		}
		err := errors.New("no receipt has its content")
		if d := a.last[key]; d != nil && bytes.Equal(d.Content, body) {
			err = a.check(d)
		}
		if err != nil {
			return fmt.Errorf("this machine will not act on the database, because it cannot verify the %s %s: %w; "+
				"after a `corpus key recover`, run `corpus state join` here again, and otherwise `corpus state restore` a backup", key.Kind, key.Name, err)
		}
	}
	return nil
}

// deed is a receipt, with the one before it on the same part and the keys that were trusted then.
type deed struct {
	state.Receipt
	before *deed
	keys   []string
}

type audit struct {
	tx           *state.Tx
	organisation string
	last         map[spec.Key]*deed
	signed       map[string]confirm.Confirmation // By digest.
	evictions    []*deed                         // Of candidates.
}

func newAudit(tx *state.Tx, at site.Site) *audit {
	a := &audit{tx: tx, organisation: at.Organisation, last: map[spec.Key]*deed{}, signed: map[string]confirm.Confirmation{}}
	a.replay(at.Founders)
	return a
}

// replay reads the history. An operator's key counts from the apply after the one that trusted it.
func (a *audit) replay(founders []string) {
	operators := map[string]string{}
	var keys []string
	var last state.Receipt
	for _, receipt := range a.tx.Receipts("", math.MaxInt32) {
		if key := replacedKey(receipt); key != "" && len(founders) > 1 && founders[0] == key {
			founders = founders[1:]
		}
		if keys == nil || !receipt.At.Equal(last.At) {
			keys = slices.AppendSeq(slices.Clone(founders), maps.Values(operators))
		}
		last = receipt
		key, ok := Kind(receipt.Kind).part(receipt.Target)
		if !ok {
			continue
		}
		d := &deed{receipt, a.last[key], keys}
		switch a.last[key] = d; Kind(d.Kind) {
		case EvictionCandidate:
			a.evictions = append(a.evictions, d)
		case Trust, Distrust:
			var line string
			if delete(operators, d.Target); json.Unmarshal(d.Content, &line) == nil && a.check(d) == nil {
				operators[d.Target] = line
			}
		default:
		}
	}
}

// check returns an error unless a trusted key has signed the deed, or the eviction that it follows from.
func (a *audit) check(d *deed) (err error) {
	c, parsed := a.signed[d.Confirmation]
	if !parsed {
		if c, err = confirm.Parse(bytes.NewReader(a.tx.Confirmation(d.Confirmation))); err != nil {
			return fmt.Errorf("its confirmation %w", err)
		}
		a.signed[d.Confirmation] = c
	}
	if err := (confirm.Trust{Organisation: a.organisation, Keys: d.keys}).Check(c, d.At); err != nil {
		return fmt.Errorf("its confirmation %w", err)
	}
	if a.covers(c, d) {
		return nil
	}
	for _, eviction := range a.evictions {
		foreign := func(change state.Change) bool {
			return !concerns(change, Action{Target: eviction.Target})
		}
		if d.before != nil && eviction.At.Equal(d.At) && a.covers(c, eviction) && !slices.ContainsFunc(diff(d.before.Content, d.Content), foreign) {
			return a.check(d.before)
		}
	}
	return errors.New("its confirmation was signed for something else")
}

func (a *audit) covers(c confirm.Confirmation, d *deed) bool {
	terms := Terms{Kind: Kind(d.Kind), Target: d.Target, Generation: d.Generation, Content: d.Content, Heir: d.Heir, Desk: d.Desk, Raised: d.Raised}
	return slices.Contains(c.Actions, terms.id(state.Organisation{ID: a.organisation, Epoch: d.Epoch}))
}
