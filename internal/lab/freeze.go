package lab

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"

	"corpus/internal/git"
	"corpus/spec"
	"corpus/state"
)

// Freeze fixes a campaign's design, read from the file at source, against the squad's
// installed revision.
func (l Lab) Freeze(ctx context.Context, design spec.Campaign, source string) (r Report, err error) {
	private, err := privateDir()
	s := Spec{Campaign: design, Frozen: l.Now().UTC(), Source: source, Private: spec.Within(source, private)}
	if err := errors.Join(err, l.resolveCommits(ctx, &s)); err != nil {
		return r, err
	}
	if relative, err := filepath.Rel(l.Project.Checkout, source); err == nil && filepath.IsLocal(relative) {
		commit, err := git.Run(ctx, l.Project.Checkout, "--literal-pathspecs", "rev-list", "--all", "--max-count=1", "--", relative)
		if err != nil {
			return r, err
		}
		s.Committed = commit != ""
	}
	s.Order = alternate(s)
	err = l.Store.Update(ctx, func(tx *state.Tx) (err error) {
		if s.Baseline, err = installed(tx, s.Squad); err != nil {
			return err
		}
		roster := tx.Confirmed().Roster
		for _, seat := range s.seats() {
			err = errors.Join(err, s.admits(roster, seat))
		}
		if err == nil && roster.Seats[s.Seat].Squad != s.Squad {
			err = fmt.Errorf("the seat %s does not have the squad %s: name one that does", s.Seat, s.Squad)
		}
		if err != nil {
			return err
		}
		s.Environment = s.environment(roster)
		s.ID = s.digest()
		sealed, err := s.seal()
		seals.Add(tx, s.ID, "", sealed)
		analyses.Add(tx, s.ID, "", analyse(tx, s.Squad, s.Baseline))
		r = campaign{Spec: s}.report(tx)
		return err
	})
	return r, err
}

func (l Lab) resolveCommits(ctx context.Context, s *Spec) (err error) {
	resolved := map[string]string{}
	s.Cases = maps.Clone(s.Cases)
	for name, c := range s.Cases {
		written := cmp.Or(c.Commit, s.Commit)
		if resolved[written] == "" {
			if resolved[written], err = git.Run(ctx, l.Project.Checkout, "rev-parse", "--verify", "--end-of-options", written+"^{commit}"); err != nil {
				return fmt.Errorf("each trial needs a commit to start from, and %q is none: %w", written, err)
			}
		}
		c.Commit = resolved[written]
		s.Cases[name] = c
	}
	return nil
}

// alternate returns the order of the trials. The arm that goes first changes from case
// to case, and from one repetition of a case to the next, so that drift favours neither.
// The cases that decide go first, in case the budget runs out.
func alternate(s Spec) (order []Trial) {
	arms := [2]Arm{BaselineArm, CandidateArm}
	for _, heldOut := range []bool{true, false} {
		for repetition := range s.Repetitions {
			for i, name := range s.cases(heldOut) {
				first := (i + repetition) % 2
				order = append(order, Trial{name, repetition + 1, arms[first]}, Trial{name, repetition + 1, arms[1-first]})
			}
		}
	}
	return order
}

// admits returns an error unless a seat can be confined, and held to the campaign's budget.
func (s Spec) admits(roster spec.Roster, seat string) error {
	if err := confined(roster, seat); err != nil {
		return err
	}
	sees := func(m spec.Measure) bool { return roster.Sees(m, roster.Seats[seat]) != spec.Blind }
	if s.Budget.USD > 0 && sees(spec.USD) || s.Budget.Tokens > 0 && sees(spec.Tokens) {
		return nil
	}
	return fmt.Errorf("the campaign's budget cannot measure %s, given what its host reports: limit tokens too, or declare the host's prices", seat)
}

// environment returns a digest of all that the seats run with, but for their budgets,
// which may have to be raised for a campaign to go on.
func (s Spec) environment(roster spec.Roster) string {
	type setting struct {
		Seat  spec.Seat
		Host  spec.Host
		Squad string
	}
	var settings []setting
	for _, name := range s.seats() {
		seat := roster.Seats[name]
		seat.Budget = spec.Budget{}
		settings = append(settings, setting{seat, roster.Hosts[seat.Host], roster.Squads[seat.Squad].Digest})
	}
	return digest(settings)
}

func digest[T any](value T) string {
	text, _ := json.Marshal(value) // These are corpus's own types.
	sum := sha256.Sum256(text)
	return hex.EncodeToString(sum[:16])
}

// checkCurrent returns an error if what was frozen no longer holds.
func (s Spec) checkCurrent(roster spec.Roster) error {
	switch {
	case roster.Squads[s.Squad].Digest != s.Baseline:
		return fmt.Errorf("the campaign's baseline is no longer the installed revision of %s: restore it, or freeze a new campaign", s.Squad)
	case s.environment(roster) != s.Environment:
		return errors.New("a seat or host of the campaign has changed since it was frozen: change it back, or freeze a new campaign")
	}
	return nil
}

// errSpent ends the trials.
var errSpent = errors.New("the campaign's budget is spent")

// place returns what every turn of a campaign has in common: it cannot read a
// campaign's file or a desk, and can spend only what is left of the budget.
func (s Spec) place(tx *state.Tx) (state.Place, error) {
	roster, spent := tx.Confirmed().Roster, tx.ThreadSpend(s.thread())
	if err := s.checkCurrent(roster); err != nil {
		return state.Place{}, err
	}
	if spent.Reaches(state.Spend{USD: s.Budget.USD, Tokens: s.Budget.Tokens}) {
		return state.Place{}, errSpent
	}
	place := state.Place{
		Hidden: []string{filepath.Join(roster.Org.Dir, spec.Desks)},
		Cap:    state.Spend{USD: max(s.Budget.USD-spent.USD, 0), Tokens: max(s.Budget.Tokens-spent.Tokens, 0)},
	}
	for _, other := range campaigns(tx) {
		if !slices.Contains(place.Hidden, other.Source) {
			place.Hidden = append(place.Hidden, other.Source)
		}
	}
	return place, nil
}
