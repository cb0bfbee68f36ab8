package reconciler

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"corpus/internal/proc"
	"corpus/spec"
	"corpus/state"
)

const (
	// period is how often the loop looks at everything with no hint that it should:
	// for network disks, lost events and a clock that has jumped.
	period = 30 * time.Second
	// retryPass is the wait after a pass that failed.
	retryPass = 2 * time.Second
)

// loop is the state that one pass hands to the next.
type loop struct {
	*Reconciler
	log   *slog.Logger
	watch *watcher

	files    *Declarations
	revision int64
	wakeDirs []string
	synced   time.Time
	syncing  sync.Mutex
	// publishing is held while candidates are being pushed.
	publishing sync.Mutex
	said       map[string][]string // What was last logged on each subject.
}

// RunLoop runs a pass whenever a file, a timer or a run gives it reason, until ctx
// ends. It disturbs no run when it starts or stops.
func (r *Reconciler) RunLoop(ctx context.Context, log *slog.Logger) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	watch, err := newWatcher(ctx, r)
	if err != nil {
		return err
	}
	l := &loop{Reconciler: r, log: log, watch: watch, files: &Declarations{Project: r.Project}, said: map[string][]string{}}
	if err := l.begin(ctx, cancel); err != nil {
		return err
	}
	log.Info("started", "project", r.Project.Root, "pid", os.Getpid())
	for why := everything; ctx.Err() == nil; {
		if err := r.checkInPlace(); err != nil {
			watch.endRuns() // No `corpus down` could find them now.
			return err
		}
		if p, err := state.Read(ctx, r.Store, r.Placement); err == nil && p.gone() {
			return fmt.Errorf("machine %s has been declared gone, so this clone no longer runs its loop", r.Machine)
		}
		next, err := l.pass(ctx, why)
		if ctx.Err() != nil {
			break
		}
		var failures []string
		if err != nil {
			failures, next = strings.Split(err.Error(), "\n"), earliest(next, r.Now().Add(retryPass))
		}
		l.say(ctx, slog.LevelError, "failed", failures)
		why = watch.wait(ctx, next)
	}
	if cause := context.Cause(ctx); errors.Is(cause, state.ErrAttended) {
		return cause
	}
	log.Info("stopped")
	return nil
}

// begin claims the machine's one place for a loop. Paths and branches are first
// looked at before that, so that a change made once `corpus up` has returned counts.
func (l *loop) begin(ctx context.Context, displaced func(error)) error {
	self, err := proc.Self()
	if err != nil {
		return err
	}
	_, _ = l.Wake(ctx) // The first pass reports what fails.
	vacant := func(tx *state.Tx) error {
		if l.Store.Shared() && state.Machines.Get(tx).NameOf(l.Site().Clone) != l.Machine {
			return errors.New("this clone is not one of the organisation's machines yet: give it its name with --machine")
		}
		if other := state.Loop(l.Machine).Get(tx); !other.Gone() {
			return fmt.Errorf("a loop is already running for this organisation, as process %d", other.PID)
		}
		return nil
	}
	if err := l.Store.View(ctx, vacant); err != nil {
		return err
	}
	if err := l.Store.Attend(ctx, l.Machine, displaced); err != nil {
		return err
	}
	return l.Store.Update(ctx, func(tx *state.Tx) error {
		if err := vacant(tx); err != nil {
			return err
		}
		state.Loop(l.Machine).Set(tx, self)
		state.Down(l.Machine).Set(tx, false)
		state.Proposed(l.Machine).Set(tx, state.Proposal{})
		return nil
	})
}

// pass returns when the next is due by the clock. A step that fails does not hold up
// the others: a broken roster must not stop the confirmed one being tended.
func (l *loop) pass(ctx context.Context, why reason) (time.Time, error) {
	// Tending goes first as well, so that a restart does not wait for a plan.
	_, err := l.TendAll(ctx)
	err = errors.Join(err, l.reconcile(ctx))
	f, failed := state.Read(ctx, l.Store, func(tx *state.Tx) *Floor {
		if revision := tx.Confirmed().Revision; revision != l.revision {
			l.revision, why = revision, everything
		}
		return l.Floor(tx)
	})
	if failed != nil {
		return time.Time{}, errors.Join(err, failed)
	}
	if why&desksChanged != 0 {
		repairs, failed := l.Repair(ctx)
		for name, repair := range repairs {
			l.log.Info(string(repair), "seat", name)
		}
		err = errors.Join(err, failed)
	}
	if why == everything && f.Roster.Org.Remote != "" {
		l.beside(ctx, &l.publishing, "a candidate is not pushed", l.Publish)
	}
	l.wakeDirs, failed = l.Wake(ctx)
	slot, scheduleErr := l.Schedule(ctx)
	sweep, sweepErr := l.sweepIfDue(ctx)
	next, tendErr := l.TendAll(ctx)
	next = earliest(next, slot, sweep, l.files.nextLoad(), l.syncIfDue(ctx, f.Roster.Org))
	return next, errors.Join(err, failed, scheduleErr, sweepErr, tendErr, l.watch.follow(ctx, l.interests(f)))
}

// reconcile plans from the current declarations and applies what is confirmed.
func (l *loop) reconcile(ctx context.Context) error {
	declared, settled := l.declarations(ctx)
	if !settled {
		l.watch.hint(filesChanged)
		return nil
	}
	var review *Review
	var proposal state.Proposal
	var problems, proposed []string
	if err := declared.Err(); err != nil {
		proposal.Problem, problems = err.Error(), strings.Split(err.Error(), "\n")
	} else {
		applied, err := l.Apply(ctx, declared.Roster)
		if err != nil {
			return err
		}
		for _, receipt := range applied.Receipts {
			l.log.Info("applied", "kind", receipt.Kind, "target", receipt.Target, "id", Short(receipt.ID))
		}
		l.say(ctx, slog.LevelWarn, "not applied", slices.Concat(applied.Ignored, applied.Refused))
		for _, action := range applied.Remaining.Waiting() {
			proposed = append(proposed, action.label())
		}
		review, proposal = applied.Remaining, state.Proposal{Plan: applied.Remaining.ID, Waiting: len(proposed)}
		for _, action := range applied.Remaining.Suggestions() {
			proposed, proposal.Suggestions = append(proposed, action.label()), proposal.Suggestions+1
		}
	}
	l.say(ctx, slog.LevelWarn, "the declarations do not load, so the confirmed ones stay in force", problems)
	l.say(ctx, slog.LevelInfo, "proposed", proposed)
	return errors.Join(l.Store.Write(ctx, func(tx *state.Tx) { state.Proposed(l.Machine).Set(tx, proposal) }), l.announce(ctx, review))
}

// declarations goes on tending while they load, since a roster may take up to its limit.
func (l *loop) declarations(ctx context.Context) (declared spec.Result, settled bool) {
	loaded := make(chan struct{})
	go func() {
		defer close(loaded)
		declared, settled = l.files.Current(ctx)
	}()
	for {
		select {
		case <-loaded:
			return declared, settled
		case <-time.After(maxDebounce / 2):
			_, _ = l.TendAll(ctx) // The rest of the pass reports what fails.
		}
	}
}

// say logs each line that it did not log last time for the same subject.
func (l *loop) say(ctx context.Context, level slog.Level, subject string, lines []string) {
	for _, line := range lines {
		if _, said := slices.BinarySearch(l.said[subject], line); !said {
			l.log.Log(ctx, level, subject, "what", line)
		}
	}
	l.said[subject] = slices.Sorted(slices.Values(lines))
}
