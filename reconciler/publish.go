package reconciler

import (
	"context"
	"errors"
	"fmt"

	"corpus/internal/git"
	"corpus/state"
)

// Publish pushes the open jobs' candidates that are in this clone and not on the organisation's
// remote, because they were sealed before it had that one.
func (r *Reconciler) Publish(ctx context.Context) error {
	var remote string
	behind := map[string]state.Sealed{}
	pushed := map[string]state.Landing{}
	err := r.Store.View(ctx, func(tx *state.Tx) error {
		if remote = tx.Confirmed().Roster.Org.Remote; remote == "" {
			return nil
		}
		for _, job := range tx.Jobs(false) {
			if c := state.Candidates.Last(tx, job.ID); c.Commit != "" && c.Remote != remote {
				behind[job.ID], pushed[job.ID] = c, state.Landings.Last(tx, job.ID)
			}
		}
		return nil
	})
	if err != nil {
		return err
	}
	for job, c := range behind {
		if failed := r.publish(ctx, remote, job, c, pushed[job]); failed != nil {
			err = errors.Join(err, fmt.Errorf("the candidate of job %s is not on %s, so no other machine can review or land it: %w", job, remote, failed))
		}
	}
	return err
}

func (r *Reconciler) publish(ctx context.Context, remote, job string, c state.Sealed, l state.Landing) error {
	repo := git.Repo{Project: r.Project.Main()}
	if !repo.Has(ctx, c.Commit) {
		return nil // The machine that has it pushes it.
	}
	if l.Status == state.LandingPushed && repo.Has(ctx, l.Commit) {
		if err := repo.Publish(ctx, remote, state.PushedRef(job), l.Commit); err != nil {
			return err
		}
	}
	if err := repo.Publish(ctx, remote, c.Ref, c.Commit); err != nil {
		return err
	}
	return r.Store.Write(ctx, func(tx *state.Tx) {
		if now := state.Candidates.Last(tx, job); now.Commit == c.Commit {
			now.Remote = remote
			state.Candidates.Put(tx, job, now.N, now)
		}
	})
}
