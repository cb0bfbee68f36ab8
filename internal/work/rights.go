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

// access returns the roster by which a command is confined as the maker. A check that
// a seat wrote gets only what that seat has too, or it could borrow the maker's rights.
func (b bench) access(command string) spec.Roster {
	roster := b.roster
	if b.signed(command) || b.request.By == spec.Operator && !b.Store.Shared() {
		return roster
	}
	maker, writer := roster.Seats[b.job.Hands], roster.Seats[b.request.By]
	if b.Store.Shared() { // Nothing proves who wrote it there, so it gets the least.
		writer = spec.Seat{}
	}
	if writer.Confined() {
		maker.Sandbox = writer.Sandbox
		maker.Reads = slices.DeleteFunc(slices.Clone(maker.Reads), func(path string) bool { return !slices.Contains(writer.Reads, path) })
	}
	roster.Seats = maps.Clone(roster.Seats)
	roster.Seats[b.job.Hands] = maker
	return roster
}

// signed reports whether the operator has confirmed a command: for every job, or for this one's part.
func (b bench) signed(command string) bool {
	commands := slices.Concat(b.roster.Org.Checks, b.roster.Org.Workspace.Setup)
	if ids := strings.Split(b.request.Part, "/"); len(ids) == 3 {
		if declared := b.roster.Goals[ids[0]].Blueprints[ids[1]].Parts[ids[2]].Request; declared != nil {
			commands = append(commands, declared.Checks...)
		}
	}
	return slices.Contains(commands, command)
}

// checkCommands returns a refusal if a seat with no shell adds a check, which would run as one.
func checkCommands(tx *state.Tx, by Actor, had, checks []string) error {
	adds := slices.ContainsFunc(checks, func(command string) bool { return !slices.Contains(had, command) })
	if adds && by.Name != spec.Operator && !slices.Contains(tx.Confirmed().Roster.Seats[by.Name].Tools, "shell") {
		return fmt.Errorf(`%s has no "shell" tool, so it cannot add a check, which is a command: say in the done-when what must hold`, by.Name)
	}
	return nil
}

// Actor is the operator, or a seat and the turn in which it acts.
type Actor struct {
	Name string
	Turn int64
}

// mayChange returns a refusal unless the actor is the operator or the owner.
func (a Actor) mayChange(what, owner string) error {
	if a.Name == spec.Operator || a.Name == owner {
		return nil
	}
	return fmt.Errorf("%s is for %s to change: send a message that says what you need", what, owner)
}

// checkOwn returns an error unless the actor may change something that was added while working.
func checkOwn(by Actor, id, author string, declared bool) error {
	if declared {
		return fmt.Errorf("%s is declared under goals: change it there, and have the operator apply that", id)
	}
	return by.mayChange(id, author)
}
