package work

import (
	"corpus/state"
)

// Outline is an aim or a request, with all that is below it.
type Outline struct {
	Link
	Below []Outline `json:"below,omitempty"`
}

// Goals returns the goals that are open, or all.
func Goals(tx *state.Tx, closedToo bool) (goals []Outline) {
	for _, goal := range tx.Aims("") {
		if closedToo || closedAs(tx, goal) == "" {
			goals = append(goals, outline(tx, goal.ID))
		}
	}
	return goals
}

func outline(tx *state.Tx, id string) (o Outline) {
	o.Link, _ = describe(tx, id)
	for _, aim := range aimsInOrder(tx, id) {
		o.Below = append(o.Below, outline(tx, aim.ID))
	}
	for _, request := range tx.RequestsFor(id) {
		link, _ := describe(tx, request.ID)
		o.Below = append(o.Below, Outline{Link: link})
	}
	return o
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
