package reconciler

import (
	"context"
	"crypto/rand"
	"errors"
	"slices"

	"corpus/internal/project"
	"corpus/internal/site"
	"corpus/spec"
	"corpus/state"
)

// Move takes a clone's organisation to the database at a URL or, with none, back into the
// clone. It marks the old store, so that nothing uses that by mistake, and returns the number of rows.
func Move(ctx context.Context, p project.Project, url string) (rows int, err error) {
	at, err := locate(ctx, p)
	if err != nil {
		return 0, err
	}
	var current string
	if at.Organisation != "" {
		if current, err = at.URL(); err != nil {
			return 0, err
		}
	}
	if current == url {
		return 0, errors.New("the organisation is in that store already")
	}
	r, err := open(ctx, p, current, func(r *Reconciler) error { return errors.Join(r.CheckOperator(ctx), r.enter(ctx, false)) })
	if err != nil {
		return 0, err
	}
	target, err := open(ctx, p, url, func(*Reconciler) error { return nil })
	if err != nil {
		return 0, errors.Join(err, r.Close())
	}
	rows, err = r.moveTo(ctx, target.Store, url)
	return rows, errors.Join(err, target.Close(), r.Close())
}

func (r *Reconciler) moveTo(ctx context.Context, target *state.Store, url string) (rows int, err error) {
	at := r.Site()
	if at.Clone == "" {
		at.Clone = rand.Text()
	}
	vacant := func(tx *state.Tx) error {
		if inUse(tx) {
			return errors.New("that store holds an organisation already: move to an empty database, or `corpus state join` this one")
		}
		return nil
	}
	settle := func(tx *state.Tx) {
		if target.Shared() {
			adopt(tx, at.Clone)
		} else {
			state.Machines.Set(tx, state.Fleet{First: r.Machine})
		}
	}
	// As an update, this keeps every other from the old store until it is marked.
	err = r.Store.Update(ctx, func(from *state.Tx) (err error) {
		if err := r.checkStill(from); err != nil {
			return err
		}
		if rows, err = target.Replace(ctx, from, vacant, settle); err != nil {
			return err
		}
		if at.Organisation = state.Identity.Get(from).ID; len(at.Founders) == 0 {
			at.Founders = founders(from)
		}
		state.Moved.Set(from, true)
		return nil
	})
	switch {
	case err != nil:
		return 0, err
	case !target.Shared():
		return rows, site.Leave(r.Project)
	}
	return rows, errors.Join(at.KeepURL(url), at.Save(r.Project))
}

// checkStill returns an error unless no machine has a loop, a run or a step.
func (r *Reconciler) checkStill(tx *state.Tx) error {
	f, loop := r.Floor(tx), state.Loop(r.Machine).Get(tx)
	if atWork(tx, "") || !loop.Gone() || slices.ContainsFunc(spec.Names(f.Attended), func(m string) bool { return f.Attended[m] }) {
		return errors.New("the organisation is at work: run `corpus down` on each machine first")
	}
	return nil
}
