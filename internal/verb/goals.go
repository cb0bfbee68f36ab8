package verb

import (
	"context"

	"corpus/internal/work"
	"corpus/state"
)

// GoalInput is a new goal.
type GoalInput struct {
	Title    string `json:"title" jsonschema:"the outcome, in one line"`
	DoneWhen string `json:"doneWhen" jsonschema:"what the operator will see once it is met"`
}

// GoalAdd adds a goal.
func GoalAdd() Verb[GoalInput, state.Aim] {
	return changingWork("goal_add", "Add a goal: an outcome that blueprints will reach. Only the operator's acceptance closes it.",
		func(tx *state.Tx, _ work.Shop, by work.Actor, in GoalInput) (state.Aim, error) {
			return work.AddAim(tx, by, state.Aim{Kind: state.Goal, Title: in.Title, DoneWhen: in.DoneWhen})
		})
}

// BlueprintInput is a new blueprint.
type BlueprintInput struct {
	Goal  string `json:"goal"`
	Title string `json:"title" jsonschema:"the approach, in one line"`
}

// BlueprintAdd adds a blueprint.
func BlueprintAdd() Verb[BlueprintInput, state.Aim] {
	return changingWork("blueprint_add", "Add an approach to a goal.", func(tx *state.Tx, _ work.Shop, by work.Actor, in BlueprintInput) (state.Aim, error) {
		return work.AddAim(tx, by, state.Aim{Kind: state.Blueprint, Parent: in.Goal, Title: in.Title})
	})
}

// PartInput is a new part.
type PartInput struct {
	Blueprint string   `json:"blueprint"`
	Title     string   `json:"title"`
	Needs     []string `json:"needs,omitempty" jsonschema:"the parts or requests that must land first"`
}

// PartAdd adds a part.
func PartAdd() Verb[PartInput, state.Aim] {
	return changingWork("part_add", "Add one piece of a blueprint. A request delivers it.", func(tx *state.Tx, _ work.Shop, by work.Actor, in PartInput) (state.Aim, error) {
		return work.AddAim(tx, by, state.Aim{Kind: state.Part, Parent: in.Blueprint, Title: in.Title, Needs: in.Needs})
	})
}

// Goals is a list of goals, each with all that is below it.
type Goals struct {
	Goals []work.Outline `json:"goals"`
}

// GoalList lists the goals.
func GoalList() Verb[WorkFilter, Goals] {
	return readingWork("goal_list", "List the goals, with their blueprints, parts and requests.", func(_ context.Context, tx *state.Tx, _ work.Shop, in WorkFilter) (Goals, error) {
		return Goals{append([]work.Outline{}, work.Goals(tx, in.All)...)}, nil
	})
}

// AcceptInput is the operator's acceptance of a goal.
type AcceptInput struct {
	Goal     string `json:"goal"`
	Evidence string `json:"evidence"`
}

// GoalAccept closes a goal.
func GoalAccept() Verb[AcceptInput, state.Acceptance] {
	accept := changingWork("goal_accept", "Close a goal as met.", func(tx *state.Tx, s work.Shop, _ work.Actor, in AcceptInput) (state.Acceptance, error) {
		return work.Accept(tx, in.Goal, in.Evidence, s.Now())
	})
	accept.For = Operators
	return accept
}
