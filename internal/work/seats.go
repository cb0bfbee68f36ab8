package work

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"corpus/spec"
	"corpus/state"
)

// checkNamed checks the seats that a request names, with the roster's for any that it does not.
func checkNamed(tx *state.Tx, r state.Request) error {
	if r.Hands == "" && r.Eyes == "" {
		return nil
	}
	hands, eyes, err := pair(tx, r.Hands, r.Eyes)
	if err != nil {
		return err
	}
	return tx.Confirmed().Roster.CheckPair(hands, eyes)
}

// pair fills in the roster's builder and reviewer: of several, the one with the fewest jobs.
func pair(tx *state.Tx, hands, eyes string) (_, _ string, err error) {
	if hands != "" && eyes != "" {
		return hands, eyes, nil
	}
	load := map[string]int{}
	for _, job := range tx.Jobs(false) {
		if !job.Phase.Waiting() {
			load[job.Hands]++
			load[job.Eyes]++
		}
	}
	choose := func(named string, role spec.Role, flag string) string {
		if named != "" {
			return named
		}
		seats := tx.Confirmed().Roster.WithRole(role)
		if len(seats) == 0 {
			err = errors.Join(err, fmt.Errorf("no confirmed seat has the role %q: add one, or name a seat with --%s", role, flag))
			return ""
		}
		return slices.MinFunc(seats, func(a, b string) int { return load[a] - load[b] })
	}
	hands, eyes = choose(hands, spec.Builder, "hands"), choose(eyes, spec.Reviewer, "eyes")
	return hands, eyes, err
}

// authors returns every seat that has had a hand in a request. A later job can build
// on an earlier one's candidate, so they all count.
func authors(tx *state.Tx, request string) (seats []string) {
	for _, job := range tx.JobsFor(request) {
		seats = append(seats, makers(tx, job)...)
	}
	return seats
}

// makers returns the seats that have had, or may yet have, a turn in a job's tree.
func makers(tx *state.Tx, job state.Job) (seats []string) {
	for _, attempt := range state.Attempts.Of(tx, job.ID) {
		if turn, _ := tx.Message(attempt.Turn); turn.Attempts > 0 || turn.Ended.IsZero() {
			seats = append(seats, attempt.Seat)
		}
	}
	return seats
}

// checkSeats returns an error unless the job's hands may make it and its eyes review it.
func checkSeats(tx *state.Tx, job state.Job) error {
	if slices.Contains(authors(tx, job.Request), job.Eyes) {
		return fmt.Errorf("%s has worked on this request, so it cannot review it: name other eyes", job.Eyes)
	}
	return cmp.Or(tx.Confirmed().Roster.CheckPair(job.Hands, job.Eyes), checkFamilies(tx, job))
}

// checkFamilies returns an error if a job's tree holds work by the family of its eyes.
func checkFamilies(tx *state.Tx, job state.Job) error {
	seats := tx.Confirmed().Roster.Seats
	for _, maker := range makers(tx, job) {
		if family := seats[maker].Family; family != "" && strings.EqualFold(family, seats[job.Eyes].Family) {
			return fmt.Errorf("%s has worked in this job, and is of the model family %q as %s is: cancel the job or name other eyes", maker, family, job.Eyes)
		}
	}
	return nil
}

// checkStartable returns an error unless this process has what the job's seats on this machine
// start with. Another machine has its own variables and plugins.
func (b bench) checkStartable(ctx context.Context) error {
	for _, name := range []string{b.job.Hands, b.job.Eyes} {
		if _, err := b.Catalog().Confirmed(ctx, b.roster.Hosts[b.roster.Seats[name].Host]); err != nil && b.placement.Here(name) {
			return fmt.Errorf("seat %s cannot start: %w", name, err)
		}
	}
	return nil
}

// checkHosts returns an error unless the hosts of a job's seats can do their parts.
func (s Shop) checkHosts(ctx context.Context, roster spec.Roster, job state.Job) error {
	for _, name := range []string{job.Hands, job.Eyes} {
		seat := roster.Seats[name]
		host := roster.Hosts[seat.Host]
		binary, err := s.Catalog().Find(ctx, host.Plugin)
		can, shell := binary.Description.For(host.Options).GetCapabilities(), slices.Contains(seat.Tools, "shell")
		switch {
		case err != nil:
			return fmt.Errorf("seat %s cannot start: %w", name, err)
		case !can.GetModel():
		case seat.Family == "":
			return fmt.Errorf("the model family of seat %s is unknown, and a reviewer's must differ from the maker's: declare its family", name)
		case name == job.Hands && !shell && !slices.Contains(seat.Tools, "edit"):
			return fmt.Errorf(`seat %s cannot change a file: add "edit" to its tools, or name other hands`, name)
		case name == job.Eyes && !shell && !can.GetMcp():
			return fmt.Errorf(`seat %s could not give a verdict, as its host attaches no MCP server: add "shell" to its tools, or name other eyes`, name)
		}
	}
	return nil
}
