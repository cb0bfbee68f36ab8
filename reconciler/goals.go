package reconciler

import (
	"path"
	"slices"
	"time"

	"corpus/internal/orderbook"
	"corpus/spec"
	"corpus/state"
)

// The actions on declared goals.
const (
	GoalAdd      Kind = "goal-add"
	GoalUpdate   Kind = "goal-update"
	GoalWithdraw Kind = "goal-withdraw"
)

func planGoals(want spec.Roster, have Observed) []Action {
	actions := compare(have, spec.KindGoal, kinds{GoalAdd, GoalUpdate, GoalWithdraw}, want.Goals, have.Roster.Goals)
	for i, action := range actions {
		if action.Kind == GoalWithdraw {
			actions[i].Reason += "; its open requests are withdrawn and their jobs cancelled"
		}
	}
	return actions
}

// declareGoal makes the records of a goal match its declaration, or the lack of one.
// What was added below it while working stays as long as its parent does.
func (e effects) declareGoal(name string) {
	declared := map[string]bool{}
	declare := func(aim state.Aim) {
		aim.Author, aim.Declared, declared[aim.ID] = spec.Operator, true, true
		e.tx.SaveAim(aim)
	}
	goal, exists := e.after.Goals[name]
	if exists {
		declare(state.Aim{ID: name, Kind: state.Goal, Title: goal.Title, DoneWhen: goal.DoneWhen})
	}
	for _, key := range spec.Names(goal.Blueprints) {
		blueprint, parent := goal.Blueprints[key], path.Join(name, key)
		declare(state.Aim{ID: parent, Kind: state.Blueprint, Parent: name, Title: blueprint.Title})
		for _, key := range spec.Names(blueprint.Parts) {
			part := blueprint.Parts[key]
			aim := state.Aim{ID: path.Join(parent, key), Kind: state.Part, Parent: parent, Title: part.Title}
			for _, need := range part.Needs {
				aim.Needs = append(aim.Needs, path.Join(parent, need))
			}
			declare(aim)
			e.declareRequest(aim.ID, part)
		}
	}
	for queue := []string{name}; len(queue) > 0; queue = queue[1:] {
		if aim, _ := e.tx.Aim(queue[0]); aim.Declared && !declared[aim.ID] {
			WithdrawAim(e.tx, aim, "it is no longer declared", e.now)
			continue
		}
		for _, below := range e.tx.Aims(queue[0]) {
			queue = append(queue, below.ID)
		}
	}
}

// declareRequest adds, revises or withdraws a part's declared request. One that has landed stays landed.
func (e effects) declareRequest(id string, part spec.Part) {
	request := state.Request{Part: id, Author: spec.Operator, Declared: true}
	requests := e.tx.RequestsFor(id)
	if i := slices.IndexFunc(requests, func(r state.Request) bool { return r.Declared && r.Status != state.RequestWithdrawn }); i >= 0 {
		request = requests[i]
	}
	switch {
	case request.Status == state.RequestLanded:
	case part.Request != nil:
		request.Hands, request.Eyes = part.Request.Hands, part.Request.Eyes
		e.tx.SaveRequest(request, part.Contract(), spec.Operator, e.now)
	case request.ID != "":
		WithdrawRequest(e.tx, request.ID, "it is no longer declared", e.now)
	}
}

// WithdrawAim withdraws a goal, a blueprint or a part, with all that is below it.
func WithdrawAim(tx *state.Tx, aim state.Aim, why string, now time.Time) {
	aim.Withdrawn = true
	tx.SaveAim(aim)
	for _, below := range tx.Aims(aim.ID) {
		WithdrawAim(tx, below, why, now)
	}
	for _, request := range tx.RequestsFor(aim.ID) {
		WithdrawRequest(tx, request.ID, why, now)
	}
}

// WithdrawRequest withdraws a request that has not landed, and cancels its job. A
// landing that has begun is left to be settled.
func WithdrawRequest(tx *state.Tx, id, why string, now time.Time) {
	tx.CloseRequest(id, state.RequestWithdrawn)
	if job, open := tx.OpenJob(id); open && job.Phase != state.JobLanding {
		CancelJob(tx, job, "its request was withdrawn: "+why, now)
	}
	orderbook.Abandoned(tx, id, now)
}
