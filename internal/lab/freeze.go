package lab

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"path/filepath"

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
		s.Committed, s.Private = commit != "", s.Private && commit == ""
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
		if s.Private {
			err = s.seal(tx)
		} else { // Seats can have read its cases, and later campaigns must know which.
			specs.Add(tx, s.ID, "", s)
		}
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
