package work

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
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

// aimsInOrder returns the aims directly below one, each after those of them that it needs.
func aimsInOrder(tx *state.Tx, parent string) (ordered []state.Aim) {
	aims, unplaced := tx.Aims(parent), map[string]state.Aim{}
	for _, aim := range aims {
		unplaced[aim.ID] = aim
	}
	var place func(id string)
	place = func(id string) {
		if aim, ok := unplaced[id]; ok {
			delete(unplaced, id)
			for _, need := range aim.Needs {
				place(need)
			}
			ordered = append(ordered, aim)
		}
	}
	for _, aim := range aims {
		place(aim.ID)
	}
	return ordered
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

// AddRequest adds a request, alone or for the part that it names.
func AddRequest(tx *state.Tx, by Actor, r state.Request, now time.Time) (_ state.Request, err error) {
	if err := cmp.Or(r.Check(), checkCommands(tx, by, nil, r.Checks), checkNamed(tx, r)); err != nil {
		return r, err
	}
	if r.Needs, err = resolveNeeds(tx, r.Needs); err != nil {
		return r, err
	}
	if r.Part != "" {
		part, err := findAim(tx, state.Part, r.Part)
		if err != nil {
			return r, err
		}
		if r.Part = part.ID; reaches(tx, r.Needs, part.ID) {
			return r, fmt.Errorf("the request would wait for %s, the part that it delivers: drop the need that leads there", part.ID)
		}
	}
	r.Author = by.Name
	return tx.SaveRequest(r, r.Contract.Contract, by.Name, now), nil
}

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

// checkOwn returns an error unless the actor may change something that was added while working.
func checkOwn(by Actor, id, author string, declared bool) error {
	if declared {
		return fmt.Errorf("%s is declared under goals: change it there, and have the operator apply that", id)
	}
	return by.mayChange(id, author)
}

// Revise replaces the fields of a request that are set in change. A new revision voids
// the verdicts on earlier ones.
func Revise(tx *state.Tx, by Actor, typed string, change spec.Request, now time.Time) (state.Request, error) {
	r, err := FindRequest(tx, typed)
	if err != nil {
		return r, err
	}
	c := r.Contract.Contract
	c.Title, c.Text, c.DoneWhen = cmp.Or(change.Title, c.Title), cmp.Or(change.Text, c.Text), cmp.Or(change.DoneWhen, c.DoneWhen)
	if change.Scope != nil {
		c.Scope = change.Scope
	}
	if change.Checks != nil {
		c.Checks = change.Checks
	}
	r.Hands, r.Eyes = cmp.Or(change.Hands, r.Hands), cmp.Or(change.Eyes, r.Eyes)
	if err := cmp.Or(checkOwn(by, r.ID, r.Author, r.Declared), checkWanted(r), c.Check(), checkCommands(tx, by, r.Checks, c.Checks), checkNamed(tx, r)); err != nil {
		return r, err
	}
	if job, _ := tx.OpenJob(r.ID); job.Phase == state.JobLanding || job.Phase == state.JobPushed {
		return r, fmt.Errorf("request %s is %s already: add a request for what is to change", r.ID, job.Phase)
	}
	return tx.SaveRequest(r, c, by.Name, now), nil
}

func checkWanted(r state.Request) error {
	if r.Status != state.RequestOpen {
		return fmt.Errorf("request %s has been %s: add a new request", r.ID, r.Status)
	}
	return nil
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
