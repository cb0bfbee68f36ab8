package reconciler

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"corpus/internal/budget"
	"corpus/internal/confirm"
	"corpus/internal/desk"
	"corpus/internal/git"
	"corpus/internal/prefix"
	"corpus/internal/project"
	"corpus/spec"
	"corpus/state"
)

// Review is the plan, together with what the confirmation files say about it.
type Review struct {
	// ID stands for all the actions but the suggestions, and changes when any does.
	ID      string   `json:"id"`
	Actions []Action `json:"actions"`
	// Exposure is the most that the organisation can spend in a day.
	Exposure struct {
		Before budget.Exposure `json:"before"`
		After  budget.Exposure `json:"after"`
	} `json:"exposure"`
	// Caveats say which limits do not see which seats, or see them late.
	Caveats []string `json:"caveats,omitempty"`
	// Ignored says, for each file that confirms nothing, why.
	Ignored []string `json:"ignored,omitempty"`

	want      spec.Roster
	have      Observed
	trust     confirm.Trust
	files     []confirm.Entry
	authority map[string]confirm.Confirmation // By action.
}

// Review observes and plans. It changes nothing.
func (r *Reconciler) Review(ctx context.Context, want spec.Roster) (*Review, error) {
	files, err := r.confirmations().Read()
	if err != nil {
		return nil, err
	}
	v := &Review{want: want, files: files, authority: map[string]confirm.Confirmation{}}
	err = r.Store.View(ctx, func(tx *state.Tx) (err error) {
		if v.have, err = r.observe(ctx, tx, want); err != nil {
			return err
		}
		v.Actions = append([]Action{}, Plan(want, v.have)...)
		v.trust = trust(tx)
		v.judgeFiles(tx)
		v.markStanding(tx)
		return nil
	})
	if err != nil {
		return nil, err
	}
	v.Exposure.Before, v.Exposure.After, v.Caveats = budget.Expose(v.have.Roster), budget.Expose(want), budget.Caveats(want)
	v.ID = Digest(struct {
		Organisation state.Organisation `json:"organisation"`
		Actions      []string           `json:"actions"`
	}{v.have.Identity, ids(declaredChanges(v.Actions))})
	return v, nil
}

func (r *Reconciler) observe(ctx context.Context, tx *state.Tx, want spec.Roster) (have Observed, err error) {
	have = Observed{Now: r.Now(), Identity: state.Identity.Get(tx), Confirmed: *tx.Confirmed()}
	if have.Squads, err = r.observeSquads(tx, want); err != nil {
		return have, err
	}
	if have.Books = budget.Open(tx, have.Now, have.Roster, want); len(have.Roster.Demotions) > 0 {
		have.Books = have.Books.WithPrevious(tx, have.Roster.Org.Location())
	}
	have.Owed, have.Jobs = observeOwed(tx, want, have.Roster), tx.Jobs(false)
	if have.Fleet = state.Machines.Get(tx); len(want.Machines)+len(have.Roster.Machines) > 0 {
		have.Engaged, have.Silences = engaged(tx), r.Floor(tx).silences()
	}
	have.Candidates, have.SeatProposals, have.Archives = r.observeCandidates(tx, have.Now), tx.SeatProposals(), map[string]string{}
	for _, candidate := range have.Candidates {
		have.Owed.readBook(tx, candidate.Seat)
	}
	for name := range want.Seats {
		if _, sitting := have.Roster.Seats[name]; !sitting && have.Generations[seatKey(name)] > 0 && have.Fleet.Or(want.Seats[name].Machine) == r.Machine {
			have.Archives[name] = desk.Of(r.Project, want.Org, name).LastArchive()
		}
	}
	if want.Org.Branch == "" && have.Roster.Org.Branch == "" {
		have.Branch, err = git.CurrentBranch(ctx, r.Project)
	}
	return have, err
}

func (r *Reconciler) confirmations() confirm.Folder {
	return confirm.Folder(r.Project.Control(project.Confirmations))
}

// trust returns whose confirmations count. Until the first has been applied, that
// is the key of whoever runs corpus.
func trust(tx *state.Tx) confirm.Trust {
	t := confirm.Trust{Organisation: state.Identity.Get(tx).ID, Keys: slices.Collect(maps.Values(tx.Confirmed().Roster.Operators))}
	if founder := state.Founder.Get(tx); founder != "" {
		t.Keys = append(t.Keys, founder)
	} else if key, err := OperatorKey(); err == nil {
		if public, err := key.Public(); err == nil {
			t.Keys = append(t.Keys, confirm.Line(public))
		}
	}
	return t
}

// judgeFiles marks the actions that are confirmed, and the files that confirm none.
func (v *Review) judgeFiles(tx *state.Tx) {
	index := make(map[string]*Action, len(v.Actions))
	for i := range v.Actions {
		index[v.Actions[i].ID] = &v.Actions[i]
	}
	planned := func(id string) bool { return index[id] != nil }
	applied := func(id string) bool { _, ok := tx.Receipt(id); return ok }
	for i := range v.files {
		file := &v.files[i]
		if file.Err == nil {
			file.Err = v.trust.Check(file.Confirmation, v.have.Now)
		}
		if file.Err == nil && !slices.ContainsFunc(file.Actions, planned) {
			if file.Err = confirm.ErrStale; slices.ContainsFunc(file.Actions, applied) {
				file.Err = confirm.ErrUsed
			}
		}
		if file.Err != nil {
			v.Ignored = append(v.Ignored, fmt.Sprintf("%s/%s/%s %v", spec.ControlDir, project.Confirmations, file.Name, file.Err))
			continue
		}
		for _, id := range file.Actions {
			if action := index[id]; action != nil {
				action.Confirmed, v.authority[id] = true, file.Confirmation
			}
		}
	}
}

// Waiting returns the actions that wait for a confirmation.
func (v *Review) Waiting() []Action {
	return slices.DeleteFunc(slices.Clone(v.Actions), func(a Action) bool { return a.Confirmed || suggested(a) })
}

// Lacking says what else must be confirmed before the given actions can be applied.
func (v *Review) Lacking(actions []Action) []string {
	chosen := map[string]bool{}
	for _, action := range actions {
		chosen[action.ID] = true
	}
	_, lacks := withNeeds(v.Actions, func(a Action) bool { return a.Confirmed || chosen[a.ID] })
	return lacks
}

// minPrefix keeps a slip of the finger from matching an action.
const minPrefix = 4

// Select returns the actions named by ids or unique prefixes, of actions or of the plan.
func (v *Review) Select(typed ...string) ([]Action, error) {
	chosen := map[string]bool{}
	for _, start := range typed {
		if len(start) < minPrefix {
			return nil, fmt.Errorf("%q is too short to tell which action is meant", start)
		}
		id, err := prefix.Resolve(strings.ToLower(start), append(ids(v.Actions), v.ID),
			fmt.Errorf("%q is stale or mistyped: it is not the id of the current plan or of one of its actions; run `corpus plan`", start))
		if err != nil {
			return nil, err
		}
		chosen[id] = true
	}
	return slices.DeleteFunc(slices.Clone(v.Actions), func(a Action) bool { return !chosen[a.ID] && (!chosen[v.ID] || suggested(a)) }), nil
}

func ids(actions []Action) []string {
	list := make([]string, len(actions))
	for i, action := range actions {
		list[i] = action.ID
	}
	return list
}
