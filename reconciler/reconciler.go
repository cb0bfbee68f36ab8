// Package reconciler brings what exists into line with what the operator has
// declared and confirmed. One pass is observe, plan, apply what is confirmed, tend.
//
// The deciding is done by pure functions, [Plan] and [Decide]. The methods of
// [Reconciler] gather their inputs and carry out their results.
package reconciler

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/gofrs/flock"

	"corpus/internal/hosts"
	"corpus/internal/project"
	"corpus/internal/site"
	"corpus/spec"
	"corpus/state"
)

// Reconciler acts on one organisation from one machine. It is safe for concurrent use.
type Reconciler struct {
	Project project.Project
	Store   *state.Store
	Machine string
	Now     func() time.Time

	site    site.Site
	tending sync.Mutex
}

// Close releases the store.
func (r *Reconciler) Close() error { return r.Store.Close() }

// Catalog returns this machine's plugins.
func (r *Reconciler) Catalog() hosts.Catalog { return hosts.Catalog{Project: r.Project} }

// Locked runs f while no other process on this machine holds the named lock. The
// lock orders work on this machine's files; the store guards itself.
func (r *Reconciler) Locked(ctx context.Context, name string, f func() error) error {
	lock := flock.New(r.Project.State(name + ".lock"))
	if _, err := lock.TryLockContext(ctx, 5*time.Millisecond); err != nil {
		return fmt.Errorf("wait for another %s: %w", name, err)
	}
	return errors.Join(f(), lock.Close())
}

// recheck is how often a wait looks again unprompted, in case a hint was lost.
const recheck = time.Second

// Await calls done now and after each change to the topics, until it reports true or
// fails, or ctx ends.
func (r *Reconciler) Await(ctx context.Context, topics state.Topic, done func() (bool, error)) error {
	if ok, err := done(); ok || err != nil {
		return err
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	changes, err := r.Store.Changes(ctx, topics)
	if err != nil {
		return err
	}
	for {
		ok, err := done()
		if errors.Is(err, state.ErrUnreachable) { // The database may only be restarting, which a new look waits for.
			ok, err = done()
		}
		if ok || err != nil {
			return err
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-changes:
		case <-time.After(recheck):
		}
	}
}

// Roster returns the confirmed declarations.
func (r *Reconciler) Roster(ctx context.Context) (spec.Roster, error) {
	return state.Read(ctx, r.Store, func(tx *state.Tx) spec.Roster { return tx.Confirmed().Roster })
}
