package work

import (
	"cmp"
	"fmt"
	"time"

	"corpus/spec"
	"corpus/state"
)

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
