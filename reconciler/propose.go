package reconciler

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"corpus/internal/practice"
	"corpus/spec"
	"corpus/state"
)

// MaxSeatProposals is the most proposals for new seats that may wait at once.
const MaxSeatProposals = 20

// ProposeSeat puts a new seat before the operator, once the declarations are seen to
// load with it. At the ceiling it is offered only together with an eviction.
func (r *Reconciler) ProposeSeat(ctx context.Context, p state.SeatProposal) error {
	if err := checkText(p.Draft.Duty + p.Draft.Reason + string(encode(p.Draft.Options))); err != nil {
		return err
	}
	check := func(tx *state.Tx) error { return checkProposal(tx, p, r.Now()) }
	if err := r.Store.View(ctx, check); err != nil {
		return err
	}
	rewritten, err := rewriteApart(ctx, r.Project, spec.Edit{Seat: p.Name, Add: &p.Draft})
	if err != nil {
		return err
	}
	problems := slices.DeleteFunc(rewritten.Result.Diagnostics, func(d spec.Diagnostic) bool {
		return d.Warning || slices.Equal(d.Path, spec.Path{"org", "maxSeats"})
	})
	if len(problems) > 0 {
		return fmt.Errorf("the declarations would not load with that seat:\n%s", problems.Error())
	}
	p.At, p.Content = r.Now(), encode(rewritten.Result.Roster.Seats[p.Name])
	return r.Store.Update(ctx, func(tx *state.Tx) error {
		if err := check(tx); err != nil {
			return err
		}
		withdrawNomination(tx, p.Name)
		if p.Replaces != "" {
			tx.SetCandidate(state.Candidate{Seat: p.Replaces, Raised: earliest(tx.Candidates()[p.Replaces].Raised, p.At), Nomination: p.Name})
		}
		tx.SetSeatProposal(p)
		return nil
	})
}

func checkProposal(tx *state.Tx, p state.SeatProposal, now time.Time) error {
	roster, proposals, candidates := tx.Confirmed().Roster, tx.SeatProposals(), tx.Candidates()
	open, raised := 0, false
	for _, other := range proposals {
		if other.Declined == "" && other.Name != p.Name {
			open++
		}
	}
	for _, c := range candidates {
		raised = raised || !c.Raised.IsZero()
	}
	_, exists := roster.Seats[p.Name]
	switch earlier, known := proposals[p.Name]; {
	case exists:
		return fmt.Errorf("there is a seat %s already: send it the work", p.Name)
	case earlier.Declined != "":
		return fmt.Errorf("the operator has declined %s, because: %s", p.Name, earlier.Declined)
	case known && earlier.By != p.By:
		return fmt.Errorf("%s has proposed %s already", earlier.By, p.Name)
	case open >= MaxSeatProposals:
		return fmt.Errorf("%d proposals are waiting for the operator, which is the limit", open)
	case p.Replaces == "" && !raised && len(roster.Seats) >= roster.Org.MaxSeats:
		return fmt.Errorf("the organisation is at its ceiling of %d seats: say which seat the new one replaces", roster.Org.MaxSeats)
	case p.Replaces == "":
		return nil
	case roster.Seats[p.Replaces].Role == spec.Main || candidates[p.Replaces].KeptUntil.After(now):
		return fmt.Errorf("%s is main or has just been kept by the operator: name another seat to replace", p.Replaces)
	}
	return FindSeat(roster, p.Replaces)
}

func withdrawNomination(tx *state.Tx, proposal string) {
	for _, c := range tx.Candidates() {
		if c.Nomination == proposal {
			c.Nomination = ""
			tx.SetCandidate(c)
		}
	}
}

// Decline turns down a proposed seat for good, and records why.
func (r *Reconciler) Decline(ctx context.Context, name, why string) error {
	if strings.TrimSpace(why) == "" {
		return errors.New("say why the seat is not wanted")
	}
	return r.Store.Update(ctx, func(tx *state.Tx) error {
		proposals := tx.SeatProposals()
		p, ok := proposals[name]
		if !ok {
			return fmt.Errorf("nobody has proposed a seat %q (%s)", name, spec.Suggest(name, spec.Names(proposals)))
		}
		p.Declined = why
		tx.SetSeatProposal(p)
		withdrawNomination(tx, name)
		r.recordDecision(tx, Declined, name, why)
		if p.By == spec.System || p.By == spec.Operator {
			return nil
		}
		Inform(tx, p.By, fmt.Sprintf("The operator declined the seat %s that you proposed, because: %s", name, why), r.Now())
		return nil
	})
}

// suggestSeats proposes a seat for each unowned folder over which practices recur.
func (r *Reconciler) suggestSeats(ctx context.Context) ([]string, error) {
	var roster spec.Roster
	var known map[string]state.SeatProposal
	err := r.Store.View(ctx, func(tx *state.Tx) error {
		roster, known = tx.Confirmed().Roster, tx.SeatProposals()
		return nil
	})
	if err != nil {
		return nil, err
	}
	names := []string{}
	for _, cluster := range practice.Clusters(practice.All(r.Project, roster.Org), roster) {
		author := roster.Seats[cluster.Author]
		draft := cluster.Draft(author.Host)
		draft.ReportsTo, draft.Options = author.ReportsTo, author.Options
		// One that the rules or the ceiling do not allow is simply not suggested.
		if _, proposed := known[cluster.Name]; !proposed && r.ProposeSeat(ctx, state.SeatProposal{Name: cluster.Name, By: spec.System, Draft: draft}) == nil {
			names = append(names, cluster.Name)
		}
	}
	return names, nil
}
