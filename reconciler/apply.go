package reconciler

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"golang.org/x/crypto/ssh"

	"corpus/internal/confirm"
	"corpus/internal/git"
	"corpus/spec"
	"corpus/state"
)

// Applied is what an apply did.
type Applied struct {
	Receipts []state.Receipt
	// Refused says why confirmed actions were not applied.
	Refused []string
	// Ignored says why confirmation files counted for nothing.
	Ignored []string
	// Remaining is the plan afterwards.
	Remaining *Review
}

// Apply applies the actions that are confirmed. Concurrent applies wait their turn.
func (r *Reconciler) Apply(ctx context.Context, want spec.Roster) (applied Applied, err error) {
	err = r.Locked(ctx, "apply", func() (err error) {
		if want, err = r.current(ctx, want); err != nil {
			return err
		}
		return r.apply(ctx, want, &applied)
	})
	return applied, err
}

// ApplyAll confirms what is waiting and applies it. While a branch other than the
// organisation's is checked out, a missing seat is more likely an accident of that
// branch than a decision, so it confirms no eviction.
func (r *Reconciler) ApplyAll(ctx context.Context, want spec.Roster) (applied Applied, err error) {
	err = r.Locked(ctx, "apply", func() (err error) {
		if want, err = r.current(ctx, want); err != nil {
			return err
		}
		v, err := r.Review(ctx, want)
		if err != nil {
			return err
		}
		offBranch := false
		if slices.ContainsFunc(v.Actions, isEviction) && v.have.Roster.Org.Branch != "" {
			branch, err := git.CurrentBranch(ctx, r.Project)
			if err != nil {
				return err
			}
			offBranch = branch != v.have.Roster.Org.Branch
		}
		chosen, _ := withNeeds(declaredChanges(v.Actions), func(a Action) bool { return a.Confirmed || !offBranch || !isEviction(a) })
		if chosen = slices.DeleteFunc(chosen, func(a Action) bool { return a.Confirmed }); len(chosen) > 0 {
			if _, err := r.Confirm(ctx, v, chosen, confirm.DefaultLife); err != nil {
				return err
			}
		}
		if err := r.apply(ctx, want, &applied); err != nil || !offBranch {
			return err
		}
		applied.Ignored = append(applied.Ignored, fmt.Sprintf("--yes evicts nobody while a branch other than %s is checked out, and cancels no obligation", v.have.Roster.Org.Branch))
		return nil
	})
	return applied, err
}

// isEviction reports whether an action removes what cannot simply be declared again.
func isEviction(a Action) bool { return a.Kind == Evict || a.Kind == ObligationCancel }

func (r *Reconciler) apply(ctx context.Context, want spec.Roster, applied *Applied) error {
	v, err := r.Review(ctx, want)
	if err != nil {
		return err
	}
	ready, refused := withNeeds(declaredChanges(v.Actions), func(a Action) bool { return a.Confirmed })
	ready, blocked := unblocked(ready)
	refused = append(refused, blocked...)
	if broken := checkSubset(declaredChanges(v.Actions), ready, v.have.Roster); len(broken) > 0 {
		ready, refused = nil, append(refused, broken...)
	}
	*applied = Applied{Refused: refused, Ignored: v.Ignored, Remaining: v}
	if len(ready) > 0 {
		var receipts []state.Receipt
		err := r.Store.Update(ctx, func(tx *state.Tx) (err error) {
			receipts, err = r.commit(tx, v, ready)
			return err
		})
		if err != nil {
			return err
		}
		applied.Receipts = receipts
		if applied.Remaining, err = r.Review(ctx, want); err != nil {
			return err
		}
	}
	if err := r.applySuggestions(ctx, applied); err != nil {
		return err
	}
	for _, file := range applied.Remaining.files {
		if errors.Is(file.Err, confirm.ErrUsed) {
			err = errors.Join(err, r.confirmations().Shelve(file))
		}
	}
	return err
}

// commit records the actions, their effects and their receipts as one change.
func (r *Reconciler) commit(tx *state.Tx, v *Review, actions []Action) ([]state.Receipt, error) {
	if tx.Confirmed().Revision != v.have.Revision || state.Identity.Get(tx) != v.have.Identity {
		return nil, errors.New("the organisation changed during the apply, so nothing was applied: run it again")
	}
	receipts := make([]state.Receipt, len(actions))
	signers := map[string]string{}
	for i, action := range actions {
		authority := v.authority[action.ID]
		if signers[authority.Digest] == "" {
			signers[authority.Digest] = ssh.FingerprintSHA256(authority.Signer)
			tx.KeepConfirmation(authority.Digest, authority.File)
			if state.Founder.Get(tx) == "" {
				state.Founder.Set(tx, confirm.Line(authority.Signer))
			}
		}
		if !tx.Confirm(action.Part, action.Generation, action.Content) {
			return nil, fmt.Errorf("%s is no longer current, so nothing was applied", action.label())
		}
		receipts[i] = state.Receipt{
			ID: action.ID, At: v.have.Now.UTC(), Kind: string(action.Kind), Target: action.Target, Reason: action.Reason,
			Changes: action.Changes, Content: action.Content, Confirmation: authority.Digest, Signer: signers[authority.Digest],
			Epoch: v.have.Identity.Epoch, Generation: action.Generation, Heir: action.Heir, Desk: action.Desk, Raised: action.Raised,
		}
	}
	tx.AddReceipts(receipts)
	e := effects{tx: tx, machine: r.Machine, fleet: state.Machines.Get(tx), squads: v.have.Squads, now: v.have.Now, before: v.have.Roster, after: tx.Confirmed().Roster}
	for _, action := range actions {
		e.of(action)
	}
	return receipts, nil
}
