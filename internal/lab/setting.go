package lab

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"corpus/reconciler"
	"corpus/spec"
	"corpus/state"
)

// admits returns an error unless a seat can be confined, and held to the campaign's budget.
func (s Spec) admits(roster spec.Roster, seat string) error {
	if err := reconciler.FindSeat(roster, seat); err != nil {
		return err
	}
	if !roster.Seats[seat].Confined() {
		return fmt.Errorf(`%s has sandbox: "off", so nothing could be kept from it: use a confined seat in a campaign`, seat)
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
	return reconciler.Digest(settings)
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
