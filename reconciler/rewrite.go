package reconciler

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/google/renameio/v2"

	"corpus/spec"
	"corpus/state"
)

// editSources is the intent to write edited declarations. Its target is no seat's name.
const editSources = "edit-sources"

type sourceEdit struct {
	// Checkout holds the files, and is relative to the main work tree.
	Checkout string          `json:"checkout"`
	Files    []spec.FileEdit `json:"files"`
}

// applySuggestions applies the confirmed suggestions one at a time, since each edits
// the declarations that the next is worked out from.
func (r *Reconciler) applySuggestions(ctx context.Context, applied *Applied) error {
	tried := map[string]bool{}
	for {
		v := applied.Remaining
		i := slices.IndexFunc(v.Actions, func(a Action) bool {
			return suggested(a) && a.Confirmed && a.Blocked == "" && len(a.Needs) == 0 && !tried[a.ID]
		})
		if i < 0 {
			break
		}
		tried[v.Actions[i].ID] = true
		want, err := r.applySuggestion(ctx, v, v.Actions[i], applied)
		if err != nil {
			return err
		}
		if applied.Remaining, err = r.Review(ctx, want); err != nil {
			return err
		}
	}
	for _, a := range applied.Remaining.Actions {
		if suggested(a) && a.Confirmed {
			lack := "it needs " + labels(applied.Remaining.Actions, func(other Action) bool { return slices.Contains(a.Needs, other.ID) })
			applied.Refused = append(applied.Refused, fmt.Sprintf("%s is blocked: %s", a.label(), cmp.Or(a.Blocked, lack)))
		}
	}
	return nil
}

// applySuggestion commits a suggestion, all that its edit changes and the intent to
// write that edit as one change. It returns the declarations as they then are.
func (r *Reconciler) applySuggestion(ctx context.Context, v *Review, a Action, applied *Applied) (spec.Roster, error) {
	edit := spec.Edit{Seat: a.Target, Heir: a.Heir}
	if a.Kind == SeatProposal {
		edit.Add = new(v.have.SeatProposals[a.Target].Draft)
	}
	rewritten, err := rewriteApart(ctx, r.Project, edit)
	if err != nil {
		return v.want, err
	}
	actions, err := consequences(v, a, rewritten.Result)
	if err != nil {
		return v.want, r.Store.Write(ctx, func(tx *state.Tx) { block(tx, a, err.Error()) })
	}
	checkout, err := filepath.Rel(r.Project.Root, r.Project.Checkout)
	if err != nil {
		return v.want, err
	}
	for _, action := range actions {
		v.authority[action.ID] = v.authority[a.ID]
	}
	var receipts []state.Receipt
	err = r.Store.Update(ctx, func(tx *state.Tx) (err error) {
		tx.AddIntent(state.Intent{Action: a.ID, Kind: editSources, Machine: r.Machine, Target: spec.MainFile, Body: encode(sourceEdit{checkout, rewritten.Files})})
		receipts, err = r.commit(tx, v, actions)
		return err
	})
	if err != nil {
		return v.want, err
	}
	applied.Receipts = append(applied.Receipts, receipts...)
	return rewritten.Result.Roster, r.settleIntents(ctx)
}

func block(tx *state.Tx, a Action, why string) {
	if a.Kind == SeatProposal {
		p := tx.SeatProposals()[a.Target]
		p.Blocked = why + "; declare it yourself, or have it proposed again"
		tx.SetSeatProposal(p)
		return
	}
	c := tx.Candidates()[a.Target]
	c.Blocked = why + "; take it out yourself, or put that right and run `corpus sweep`"
	tx.SetCandidate(c)
}

// consequences verifies an edit by its result. It returns the suggestion and the other
// actions that the edit adds to the plan, provided that they do no more than was shown.
func consequences(v *Review, a Action, edited spec.Result) ([]Action, error) {
	if err := edited.Err(); err != nil {
		return nil, fmt.Errorf("the declarations would not load after the edit: %w", err)
	}
	pending, found := declaredChanges(v.Actions), false
	var actions []Action
	for _, next := range declaredChanges(Plan(edited.Roster, v.have)) {
		same := slices.IndexFunc(pending, func(p Action) bool { return p.Part == next.Part })
		switch {
		case next.Part == a.Part:
			found = bytes.Equal(next.Content, a.Content) && next.Heir == a.Heir
			actions = append(actions, a)
		case same >= 0 && pending[same].ID == next.ID, next.Part.Kind == spec.KindDemotion:
		case same >= 0:
			return nil, fmt.Errorf("it also changes %s, which has a change of its own pending", next.Target)
		case a.Kind == SeatProposal || next.Kind.Effect() != Changes || slices.ContainsFunc(next.Changes, func(c state.Change) bool { return !concerns(c, a) }):
			return nil, fmt.Errorf("the edit would also cause %s %s, which was not shown", next.Kind, next.Target)
		default:
			actions = append(actions, next.because(fmt.Sprintf("%s was evicted, and %s takes its place", a.Target, a.Heir)))
		}
	}
	if !found {
		return nil, errors.New("a pattern or a comprehension makes the edit come out otherwise than was shown")
	}
	return actions, nil
}

// concerns reports whether a change is only an evicted seat's name giving way.
func concerns(c state.Change, eviction Action) bool {
	return c.Field == "links" || bytes.Contains(c.Before, encode(eviction.Target))
}

// writeSources carries out the intent. A file that the operator has changed meanwhile is left alone.
func (r *Reconciler) writeSources(ctx context.Context, edit sourceEdit) error {
	for _, file := range edit.Files {
		path, err := filepath.EvalSymlinks(filepath.Join(r.Project.Root, edit.Checkout, file.Name))
		var now []byte
		if err == nil {
			now, err = os.ReadFile(path)
		}
		switch {
		case err != nil && !errors.Is(err, os.ErrNotExist):
		case bytes.Equal(now, file.After):
		case bytes.Equal(now, file.Before):
			err = renameio.WriteFile(path, file.After, 0o644, renameio.WithExistingPermissions(), renameio.WithTempDir(filepath.Dir(path)))
		default:
			text := file.Name + " changed while corpus was about to edit it, and was left as it is; `corpus plan` shows what now differs"
			err = r.Store.Write(ctx, func(tx *state.Tx) { Notify(tx, "", text, r.Now()) })
		}
		if err != nil {
			return err
		}
	}
	return r.Store.Write(ctx, func(tx *state.Tx) { state.Edited.Set(tx, time.Now()) })
}

// current returns the declarations to apply. If another apply has edited them since the
// caller loaded them, or a crash left that edit unwritten, what the caller has would
// undo it. So this writes the edit and loads them again.
func (r *Reconciler) current(ctx context.Context, want spec.Roster) (spec.Roster, error) {
	stale, err := state.Read(ctx, r.Store, func(tx *state.Tx) bool {
		return !want.Loaded.IsZero() && state.Edited.Get(tx).After(want.Loaded) ||
			slices.ContainsFunc(tx.Intents(), func(i state.Intent) bool { return i.Kind == editSources })
	})
	if err != nil || !stale {
		return want, err
	}
	if err := r.settleIntents(ctx); err != nil {
		return want, err
	}
	result := LoadApart(ctx, r.Project)
	return result.Roster, result.Err()
}
