package reconciler

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"corpus/internal/git"
	"corpus/internal/project"
	"corpus/internal/site"
	"corpus/state"
)

var (
	errForeign   = fmt.Errorf("the database holds another organisation than this clone's, or none: check %s, or run `corpus state restore`", project.StateVariable)
	errUnrelated = fmt.Errorf("the database holds the organisation of another repository: unset %s, or run `corpus state join` if this is a clone of that one", project.StateVariable)
	errOwn       = fmt.Errorf("this clone has an organisation of its own, in SQLite: unset %s, or take it to the database with `corpus state move`", project.StateVariable)
)

// Open opens the organisation of a project: in the database that the clone has joined
// or that the environment names, and otherwise in the clone.
func Open(ctx context.Context, p project.Project) (*Reconciler, error) {
	at, err := locate(ctx, p)
	if err != nil {
		return nil, err
	}
	url, err := at.URL()
	if err != nil {
		return nil, err
	}
	return open(ctx, p, url, func(r *Reconciler) error {
		if err := r.enter(ctx, false); err != nil {
			return err
		}
		r.catchUpEnded(ctx)
		return r.tellDown(ctx)
	})
}

// Join makes a clone part of the organisation in a database, trusts the founder's key
// that the database names now, and keeps the URL in the user's config.
func Join(ctx context.Context, p project.Project, url string) (*Reconciler, error) {
	if _, err := locate(ctx, p); err != nil {
		return nil, err
	}
	return open(ctx, p, url, func(r *Reconciler) error {
		if err := cmp.Or(r.CheckOperator(ctx), r.enter(ctx, true)); err != nil {
			return err
		}
		return r.Site().KeepURL(url)
	})
}

// open opens the store at a URL or, with none, the clone's own, and closes it again unless ready succeeds.
func open(ctx context.Context, p project.Project, url string, ready func(*Reconciler) error) (r *Reconciler, err error) {
	r = &Reconciler{Project: p, Now: time.Now}
	if url == "" {
		r.Store, err = state.Open(ctx, p.State())
	} else {
		r.Store, err = state.Connect(ctx, url)
	}
	if err != nil {
		return nil, err
	}
	if err = ready(r); err == nil {
		_, err = locate(ctx, p) // The clone's state folder may be new.
	}
	if err != nil {
		return nil, errors.Join(err, r.Close())
	}
	return r, nil
}

// Site returns the clone's place in a shared organisation, as it was when that was opened.
func (r *Reconciler) Site() site.Site { return r.site }

// standing is what a store says of itself.
type standing struct {
	id, lineage string
	moved       bool
	fleet       state.Fleet
}

func readStanding(tx *state.Tx) standing {
	return standing{state.Identity.Get(tx).ID, state.Lineage.Get(tx), state.Moved.Get(tx), state.Machines.Get(tx)}
}

// enter finds out which machine this clone is.
func (r *Reconciler) enter(ctx context.Context, afresh bool) error {
	s, err := state.Read(ctx, r.Store, readStanding)
	switch {
	case err != nil:
		return err
	case s.moved:
		return state.ErrMoved
	case !r.Store.Shared():
		r.Machine = s.fleet.NameOf("")
		return nil
	}
	at, err := site.Load(r.Project)
	repo := git.Repo{Project: r.Project.Main()}
	if err == nil && (at.Organisation == "" || afresh) {
		// A variable that was left set must not make one project's roster replace another's.
		if !afresh && s.lineage != "" && !repo.Has(ctx, s.lineage) {
			return errUnrelated
		}
		at, err = r.enrol(ctx, s.id)
	}
	if err != nil {
		return err
	} else if at.Organisation != s.id {
		return errForeign
	}
	if len(s.fleet.Clones) == 0 || s.lineage == "" {
		first := repo.FirstCommit(ctx)
		err = r.Store.Write(ctx, func(tx *state.Tx) {
			s.fleet = adopt(tx, at.Clone)
			state.Lineage.Set(tx, cmp.Or(state.Lineage.Get(tx), first))
		})
	}
	r.site = at
	r.Store.Vouch(r.vouch)
	r.Machine = cmp.Or(s.fleet.NameOf(at.Clone), "guest-"+strings.ToLower(at.Clone[:min(8, len(at.Clone))]))
	return err
}

// adopt makes a clone the first machine of a shared store that has none.
func adopt(tx *state.Tx, clone string) state.Fleet {
	fleet := state.Machines.Get(tx)
	if len(fleet.Clones) == 0 {
		fleet.Clones = map[string]string{fleet.Or(""): clone}
		state.Machines.Set(tx, fleet)
	}
	return fleet
}

// enrol records that the clone belongs to a shared organisation, unless it has one of its own.
func (r *Reconciler) enrol(ctx context.Context, organisation string) (at site.Site, err error) {
	if err := os.MkdirAll(r.Project.State(), 0o700); err != nil {
		return at, err
	}
	err = r.Locked(ctx, "site", func() (err error) {
		if at, err = site.Load(r.Project); err != nil {
			return err
		}
		if at.Organisation == "" {
			if err := r.checkNoOwn(ctx); err != nil {
				return err
			}
			at = site.Site{Organisation: organisation, Clone: rand.Text()}
		} else if at.Organisation != organisation {
			return errForeign
		}
		if at.Founders, err = state.Read(ctx, r.Store, founders); err != nil {
			return err
		}
		return at.Save(r.Project)
	})
	return at, err
}

func (r *Reconciler) checkNoOwn(ctx context.Context) error {
	if _, err := os.Stat(r.Project.State(state.File)); errors.Is(err, os.ErrNotExist) {
		return nil
	}
	own, err := state.Open(ctx, r.Project.State())
	if err != nil {
		return err
	}
	return errors.Join(own.View(ctx, func(tx *state.Tx) error {
		if inUse(tx) {
			return errOwn
		}
		return nil
	}), own.Close())
}

// inUse reports whether a store holds an organisation that has not moved out.
func inUse(tx *state.Tx) bool { return len(tx.Receipts("", 1)) > 0 && !state.Moved.Get(tx) }
