package work

import (
	"cmp"
	"fmt"
	"time"

	"corpus/reconciler"
	"corpus/spec"
	"corpus/state"
)

// findAim returns the aim that an id names, provided that it is of the given kind and open.
func findAim(tx *state.Tx, kind state.AimKind, typed string) (state.Aim, error) {
	id, err := resolve(string(kind), typed, tx.AimIDs)
	if err != nil {
		return state.Aim{}, err
	}
	aim, _ := tx.Aim(id)
	if aim.Kind != kind {
		return aim, fmt.Errorf("%s is a %s, and a %s is needed here", id, aim.Kind, kind)
	}
	return aim, checkOpen(tx, id)
}

// checkOpen returns an error if an aim, or one above it, has been withdrawn or accepted.
func checkOpen(tx *state.Tx, id string) error {
	for aim, ok := tx.Aim(id); ok; aim, ok = tx.Aim(aim.Parent) {
		if status := closedAs(tx, aim); status != "" {
			return fmt.Errorf("the %s %s has been %s", aim.Kind, aim.ID, status)
		}
	}
	return nil
}

func closedAs(tx *state.Tx, aim state.Aim) string {
	switch {
	case aim.Kind == state.Goal && !state.Acceptances.Last(tx, aim.ID).At.IsZero():
		return "accepted"
	case aim.Withdrawn:
		return "withdrawn"
	}
	return ""
}

// resolveNeeds returns the full ids of the parts and requests that were typed.
func resolveNeeds(tx *state.Tx, typed []string) (needs []string, err error) {
	for _, name := range typed {
		id, err := resolve("part or request", name, tx.RequestIDs, tx.AimIDs)
		if err != nil {
			return nil, err
		}
		if aim, ok := tx.Aim(id); ok && aim.Kind != state.Part {
			return nil, fmt.Errorf("%s is a %s: name the parts of it that are needed", id, aim.Kind)
		}
		needs = append(needs, id)
	}
	return needs, nil
}

// AddAim adds a goal, or a blueprint or a part below the parent that it names.
func AddAim(tx *state.Tx, by Actor, aim state.Aim) (_ state.Aim, err error) {
	if err := spec.CheckTitle(aim.Title); err != nil {
		return aim, err
	}
	var parent state.Aim
	switch aim.Kind {
	case state.Goal:
		err = spec.CheckText("the done-when", aim.DoneWhen, spec.MaxContract)
	case state.Blueprint:
		parent, err = findAim(tx, state.Goal, aim.Parent)
	case state.Part:
		parent, err = findAim(tx, state.Blueprint, aim.Parent)
	}
	if err != nil {
		return aim, err
	}
	if aim.Needs, err = resolveNeeds(tx, aim.Needs); err != nil {
		return aim, err
	}
	aim.Parent, aim.Author = parent.ID, by.Name
	return tx.SaveAim(aim), nil
}

// Accept closes a goal on the operator's word, noting what had not landed.
func Accept(tx *state.Tx, typed, evidence string, now time.Time) (state.Acceptance, error) {
	acceptance := state.Acceptance{Evidence: evidence, At: now.UTC()}
	goal, err := findAim(tx, state.Goal, typed)
	if err = cmp.Or(err, spec.CheckText("the evidence", evidence, spec.MaxContract)); err != nil {
		return acceptance, err
	}
	for _, blueprint := range tx.Aims(goal.ID) {
		for _, part := range tx.Aims(blueprint.ID) {
			if !part.Withdrawn && !delivered(tx, part.ID) {
				acceptance.Unlanded = append(acceptance.Unlanded, part.ID)
			}
		}
	}
	state.Acceptances.Put(tx, goal.ID, 1, acceptance)
	return acceptance, nil
}

// Withdraw withdraws a request or an aim, with all below it, and returns its id. Tend afterwards.
func Withdraw(tx *state.Tx, by Actor, typed string, now time.Time) (string, error) {
	id, err := resolve("request, part, blueprint or goal", typed, tx.RequestIDs, tx.AimIDs)
	if err != nil {
		return "", err
	}
	why := by.Name + " withdrew " + id
	if r, ok := tx.Request(id); ok {
		if err := cmp.Or(checkOwn(by, id, r.Author, r.Declared), checkWanted(r)); err != nil {
			return "", err
		}
		reconciler.WithdrawRequest(tx, id, why, now)
		return id, nil
	}
	aim, _ := tx.Aim(id)
	if err := cmp.Or(checkOwn(by, id, aim.Author, aim.Declared), checkOpen(tx, id)); err != nil {
		return "", err
	}
	// What others have added below it is theirs, and only the operator closes a goal.
	if by.Name != spec.Operator && (aim.Kind == state.Goal || len(open(tx, below(tx, id))) > 0) {
		return "", fmt.Errorf("only the operator can withdraw a goal, or what has open work below it: ask with a message to %q", spec.Operator)
	}
	reconciler.WithdrawAim(tx, aim, why, now)
	return id, nil
}
