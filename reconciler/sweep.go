package reconciler

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/sourcegraph/conc/iter"

	"corpus/internal/budget"
	"corpus/internal/desk"
	"corpus/internal/sweep"
	"corpus/spec"
	"corpus/state"
)

// Kept and Declined are the kinds of the receipts that record the operator's no.
const (
	Kept     = "keep"
	Declined = "decline"
)

// test runs the eviction tests on some of the confirmed seats.
func (r *Reconciler) test(tx *state.Tx, names []string, now time.Time) []sweep.Verdict {
	if len(names) == 0 {
		return nil
	}
	roster, seats := tx.Confirmed().Roster, tx.Seats()
	s := sweep.New(roster, budget.Open(tx, now, roster).WithPrevious(tx, roster.Org.Location()), now)
	onDisk, verdicts := iter.Map(names, func(name *string) sweep.Facts { return r.lookFor(roster, *name) }), make([]sweep.Verdict, len(names))
	for i, name := range names {
		facts := onDisk[i]
		facts.Spawned, facts.Handed = seats[name].Spawned, latest(tx.LastMessage(name), tx.LastHanded(name))
		facts.Recorded = latest(facts.Recorded, tx.LastFinding(name), tx.LastLanded(name))
		verdicts[i] = s.Test(name, facts)
	}
	return verdicts
}

// lookFor returns the facts about a seat that are in files.
func (r *Reconciler) lookFor(roster spec.Roster, name string) (facts sweep.Facts) {
	var err error
	if facts.Recorded, err = desk.Of(r.Project, roster.Org, name).LastRecord(); err != nil {
		facts.LockerError = err.Error()
	}
	if path := roster.Seats[name].WhileExists; path != "" {
		_, err := os.Lstat(r.Project.Resolve(path))
		if facts.PathGone = errors.Is(err, fs.ErrNotExist); err != nil {
			facts.PathError = err.Error()
		}
	}
	return facts
}

func latest(times ...time.Time) time.Time { return slices.MaxFunc(times, time.Time.Compare) }

// Swept is what a sweep found.
type Swept struct {
	Seats []SweptSeat `json:"seats"`
	// Suggested names the new seats that practices have suggested.
	Suggested []string `json:"suggested"`
}

// SweptSeat is one seat's verdict, and what follows from it.
type SweptSeat struct {
	sweep.Verdict
	Candidate bool      `json:"candidate"`
	KeptUntil time.Time `json:"keptUntil,omitzero"`
}

// Sweep tests every seat, and raises as a candidate for eviction each that fails a
// test and has not been kept. It removes nothing.
func (r *Reconciler) Sweep(ctx context.Context) (Swept, error) {
	now := r.Now()
	verdicts, err := state.Read(ctx, r.Store, func(tx *state.Tx) []sweep.Verdict { return r.test(tx, spec.Names(tx.Confirmed().Roster.Seats), now) })
	if err != nil {
		return Swept{}, err
	}
	swept := Swept{Seats: []SweptSeat{}}
	err = r.Store.Write(ctx, func(tx *state.Tx) {
		state.Swept.Set(tx, now)
		standing, seats := tx.Candidates(), tx.Seats()
		for _, verdict := range verdicts {
			c, seat := standing[verdict.Seat], SweptSeat{Verdict: verdict}
			switch _, exists := seats[verdict.Seat]; {
			case !exists:
				continue
			case c.KeptUntil.After(now):
				seat.KeptUntil = c.KeptUntil
			case len(verdict.Evidence) > 0 || c.Nomination != "":
				seat.Candidate = true
				tx.SetCandidate(state.Candidate{Seat: verdict.Seat, Raised: earliest(c.Raised, now), Nomination: c.Nomination})
			default:
				tx.ForgetCandidate(verdict.Seat)
			}
			swept.Seats = append(swept.Seats, seat)
		}
	})
	if err != nil {
		return Swept{}, err
	}
	swept.Suggested, err = r.suggestSeats(ctx)
	return swept, err
}

// sweepIfDue sweeps on the organisation's cadence, and returns when it will next.
func (r *Reconciler) sweepIfDue(ctx context.Context) (time.Time, error) {
	var last time.Time
	var every time.Duration
	err := r.Store.View(ctx, func(tx *state.Tx) error {
		last, every = state.Swept.Get(tx), tx.Confirmed().Roster.Org.Sweep.Every.Std()
		return nil
	})
	if err != nil || every == 0 {
		return time.Time{}, err
	}
	if now := r.Now(); now.Before(last.Add(every)) && last.Before(now.Add(clockSlack)) {
		return last.Add(every), nil
	}
	_, err = r.Sweep(ctx)
	return r.Now().Add(every), err
}

// Keep declines to evict a seat, records why, and silences the sweep about it for one
// window. It returns when that ends.
func (r *Reconciler) Keep(ctx context.Context, seat, why string) (until time.Time, err error) {
	if strings.TrimSpace(why) == "" {
		return until, errors.New("say why the seat should stay")
	}
	err = r.Store.Update(ctx, func(tx *state.Tx) error {
		roster := tx.Confirmed().Roster
		if err := FindSeat(roster, seat); err != nil {
			return err
		}
		until = r.Now().Add(roster.Org.Sweep.IdleFor.Std())
		tx.SetCandidate(state.Candidate{Seat: seat, KeptUntil: until})
		r.recordDecision(tx, Kept, seat, why)
		return nil
	})
	return until, err
}

// recordDecision puts in the history a decision that changes no part of the organisation.
func (r *Reconciler) recordDecision(tx *state.Tx, kind Kind, target, why string) {
	terms := Terms{Kind: kind, Target: target, Generation: tx.Confirmed().Revision}
	tx.AddReceipts([]state.Receipt{{ID: terms.id(state.Identity.Get(tx)), At: r.Now().UTC(), Kind: string(kind), Target: target, Reason: why}})
}

// ObservedCandidate is a raised seat, tested again so that no stale evidence is shown.
type ObservedCandidate struct {
	state.Candidate
	Verdict sweep.Verdict
	// Generated is set if no file declares the seat by name.
	Generated bool
}

func (r *Reconciler) observeCandidates(tx *state.Tx, now time.Time) (seen []ObservedCandidate) {
	standing := tx.Candidates()
	var raised []string
	for _, name := range spec.Names(standing) {
		if !standing[name].Raised.IsZero() {
			raised = append(raised, name)
		}
	}
	if len(raised) == 0 {
		return nil
	}
	written := spec.Written(os.DirFS(r.Project.Checkout))
	for _, verdict := range r.test(tx, raised, now) {
		c := standing[verdict.Seat]
		if c.Nomination != "" {
			verdict.Evidence = append(verdict.Evidence, fmt.Sprintf("it would make room for the proposed seat %s", c.Nomination))
		}
		if len(verdict.Evidence) > 0 {
			seen = append(seen, ObservedCandidate{c, verdict, !written[c.Seat]})
		}
	}
	return seen
}
