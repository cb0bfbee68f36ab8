package reconciler

import (
	"context"
	"errors"
	"fmt"
	"os/exec"

	"corpus/internal/proc"
	"corpus/internal/project"
	"corpus/state"
)

// LoopLog returns the file that a detached loop writes to.
func (r *Reconciler) LoopLog() string { return r.Project.State("reconcile.log") }

// Loop returns the process of this machine's loop, and whether it is running.
func (r *Reconciler) Loop(ctx context.Context) (proc.ID, bool, error) {
	loop, err := state.Read(ctx, r.Store, state.Loop(r.Machine).Get)
	return loop, !loop.Gone(), err
}

// Up starts the loop, detached, unless it is running, and returns its process.
func (r *Reconciler) Up(ctx context.Context, flags ...string) (loop proc.ID, started bool, err error) {
	loop, running, err := r.Loop(ctx)
	if running || err != nil {
		return loop, false, err
	}
	binary, err := project.Binary("corpus-reconcile")
	if err != nil {
		return loop, false, err
	}
	cmd := exec.CommandContext(context.WithoutCancel(ctx), binary, append([]string{"-C", r.Project.Root}, flags...)...)
	cmd.Dir = r.Project.Root
	child, err := proc.Detach(cmd, r.LoopLog())
	if err != nil {
		return loop, false, err
	}
	err = r.Await(ctx, state.Work, func() (running bool, err error) {
		gone := child.Gone()
		if loop, running, err = r.Loop(ctx); gone && !running {
			err = errors.Join(err, fmt.Errorf("the loop did not start: see %s", r.LoopLog()))
		}
		return running, err
	})
	return loop, loop == child, err
}
