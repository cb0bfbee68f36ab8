package work

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"corpus/state"
)

// needsOf returns what must land before a request can start.
func needsOf(tx *state.Tx, r state.Request) []string {
	part, _ := tx.Aim(r.Part)
	return slices.Concat(part.Needs, r.Needs)
}

// below returns the aims and requests directly below an aim that are not withdrawn.
func below(tx *state.Tx, id string) (ids []string) {
	for _, aim := range tx.Aims(id) {
		if !aim.Withdrawn {
			ids = append(ids, aim.ID)
		}
	}
	for _, request := range deliverers(tx, id) {
		ids = append(ids, request.ID)
	}
	return ids
}

// delivered reports whether a request has landed, or all that is below an aim has.
func delivered(tx *state.Tx, id string) bool {
	if _, ok := tx.Aim(id); !ok {
		_, progress := tx.Progress(id)
		return progress == state.Complete
	}
	ids := below(tx, id)
	return len(ids) > 0 && len(open(tx, ids)) == 0
}

// open returns those of the ids that are not delivered.
func open(tx *state.Tx, ids []string) []string {
	return slices.DeleteFunc(slices.Clone(ids), func(id string) bool { return delivered(tx, id) })
}

// reaches reports whether any of the ids is the target or waits for it.
func reaches(tx *state.Tx, ids []string, target string) bool {
	reached := slices.Clone(ids)
	for i := 0; i < len(reached); i++ {
		_, next := describe(tx, reached[i])
		for _, id := range next {
			if !slices.Contains(reached, id) {
				reached = append(reached, id)
			}
		}
	}
	return slices.Contains(reached, target)
}

// Link is one thing on the way from an intention to what it waits for.
type Link struct {
	ID     string `json:"id"`
	Kind   string `json:"kind"`
	Title  string `json:"title"`
	Status string `json:"status"`
}

// describe returns what an id names, and all that it waits for: dependencies first, then carriers.
func describe(tx *state.Tx, id string) (Link, []string) {
	if r, ok := tx.Request(id); ok {
		link := Link{id, "request", r.Title, string(r.Status)}
		if job, ok := tx.OpenJob(id); ok {
			link.Status = string(job.Phase)
		}
		if r.Status != state.RequestOpen {
			return link, nil
		}
		return link, needsOf(tx, r)
	}
	if aim, ok := tx.Aim(id); ok {
		link := Link{id, string(aim.Kind), aim.Title, closedAs(tx, aim)}
		if link.Status != "" {
			return link, nil
		}
		if link.Status = "open"; delivered(tx, id) {
			link.Status = "delivered"
		}
		return link, append(aim.Needs, below(tx, id)...)
	}
	o, _ := tx.Obligation(id)
	link := Link{id, "obligation", o.What, cmp.Or(string(o.Status), "missing")}
	if !o.Open() {
		o.Needs = nil
	}
	if o.Carrier != "" && (o.Open() || o.Status == state.ObligationMoved) {
		return link, append(o.Needs, o.Carrier)
	}
	return link, o.Needs
}

// Way leads from an id to the first thing on its way that has not landed.
type Way struct {
	Path []Link `json:"path"`
	// Next says what the last of them waits for.
	Next string `json:"next"`
}

// When follows an id through its dependencies and carriers.
func (s Shop) When(ctx context.Context, tx *state.Tx, typed string) (way Way, err error) {
	id, err := resolve("goal, request or obligation", typed, tx.RequestIDs, tx.AimIDs, tx.JobIDs, tx.ObligationIDs)
	if err != nil {
		return way, err
	}
	if job, ok := tx.Job(id); ok {
		id = job.Request
	}
	for !slices.ContainsFunc(way.Path, func(l Link) bool { return l.ID == id }) {
		link, next := describe(tx, id)
		if way.Path, next = append(way.Path, link), open(tx, next); len(next) == 0 {
			way.Next = s.nextFor(ctx, tx, link)
			return way, nil
		}
		id = next[0]
	}
	way.Next = fmt.Sprintf("It waits for %s, which closes a cycle.", id)
	return way, nil
}

func (s Shop) nextFor(ctx context.Context, tx *state.Tx, link Link) string {
	if job, ok := tx.OpenJob(link.ID); ok {
		return Next(tx, job)
	}
	switch request, isRequest := tx.Request(link.ID); {
	case link.Status == "delivered" && link.Kind == string(state.Goal):
		return fmt.Sprintf("All its parts have landed. It waits for the operator: `corpus goal accept %s --evidence TEXT`.", link.ID)
	case link.Status != "open":
		return fmt.Sprintf("It is %s.", link.Status)
	case link.Kind == "obligation":
		return "It waits only for its owner to close it."
	case !isRequest:
		return "Nothing has been added to deliver it."
	default:
		if err := s.couldStart(ctx, tx, request); err != nil {
			return fmt.Sprintf("It cannot start: %v.", err)
		}
		return fmt.Sprintf("It is ready: `corpus job start %s`.", link.ID)
	}
}
