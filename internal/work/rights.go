package work

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"corpus/spec"
	"corpus/state"
)

// checkStandIns returns a refusal if an order replaces a seat that a request names,
// unless it comes from whoever may revise the request. Otherwise a maker could pick its reviewer.
func checkStandIns(r state.Request, o Order) error {
	replaces := func(named, given string) bool { return named != "" && given != "" && named != given }
	if replaces(r.Hands, o.Hands) || replaces(r.Eyes, o.Eyes) {
		return o.By.mayChange("who makes and reviews request "+r.ID, r.Author)
	}
	return nil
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

// access returns the roster by which a command is confined as the maker. A check that
// a seat wrote gets only what that seat has too, or it could borrow the maker's rights.
func (b bench) access(command string) spec.Roster {
	roster := b.roster
	if b.request.By == spec.Operator || !slices.Contains(b.request.Checks, command) || slices.Contains(roster.Org.Checks, command) {
		return roster
	}
	maker, writer := roster.Seats[b.job.Hands], roster.Seats[b.request.By]
	if writer.Confined() {
		maker.Sandbox = writer.Sandbox
		maker.Reads = slices.DeleteFunc(slices.Clone(maker.Reads), func(path string) bool { return !slices.Contains(writer.Reads, path) })
	}
	roster.Seats = maps.Clone(roster.Seats)
	roster.Seats[b.job.Hands] = maker
	return roster
}
