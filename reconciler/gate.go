package reconciler

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"time"

	"golang.org/x/crypto/ssh"

	"corpus/internal/confirm"
	"corpus/internal/hosts"
	"corpus/internal/proc"
	"corpus/internal/project"
	"corpus/internal/site"
	"corpus/state"
)

// Recovery is the kind of the receipt that records a replaced founder's key.
const Recovery = "key-recovery"

// ErrInsideRun refuses the operator's powers to a process that a seat started.
var ErrInsideRun = errors.New("only the operator can do this, and this process belongs to a seat's run: ask with `corpus send operator TEXT`")

// OperatorKey returns the key of whoever runs corpus.
func OperatorKey() (confirm.Key, error) {
	dir, err := project.ConfigDir()
	return confirm.Key{Dir: dir}, err
}

// CheckOperator fails inside a run, whatever the environment says. It is the second
// line of defence: a confined run can neither read the key nor write the store.
func (r *Reconciler) CheckOperator(ctx context.Context) error {
	runs, err := state.Read(ctx, r.Store, (*state.Tx).LiveRuns)
	if err != nil || len(runs) == 0 {
		return err
	}
	self := ownOrigin()
	for _, run := range runs {
		if !run.Supervised || run.Machine != r.Machine {
			run.Process = proc.ID{}
		}
		if self.within(run.ID, run.Process) {
			return ErrInsideRun
		}
	}
	return nil
}

// origin is what tells which run a process belongs to.
type origin struct {
	ancestors []proc.ID
	mark      proc.Mark
}

func ownOrigin() origin { return origin{proc.Ancestry(os.Getppid()), proc.MarkOf(os.Getpid())} }

func (o origin) within(run string, supervisor proc.ID) bool {
	return slices.Contains(o.ancestors, supervisor) || o.mark == hosts.Mark(run)
}

// Confirm writes a signed confirmation for some of a review's actions, and returns its path.
func (r *Reconciler) Confirm(ctx context.Context, v *Review, actions []Action, life time.Duration) (string, error) {
	key, err := OperatorKey()
	if err != nil {
		return "", err
	}
	public, err := key.Ensure()
	if err != nil {
		return "", err
	}
	if v.have.Revision > 0 && !v.trust.Trusts(public) {
		return "", fmt.Errorf("your key %s is not trusted here: have an operator add the line that `corpus key` prints under operators, "+
			"or run `corpus key recover` if the trusted key is lost", ssh.FingerprintSHA256(public))
	}
	confirmation, err := confirm.Sign(ctx, key, v.have.Identity.ID, ids(actions), r.Now().Add(life))
	if err != nil {
		return "", err
	}
	if _, err := r.Project.MakeControl(project.Confirmations); err != nil {
		return "", err
	}
	return r.confirmations().Write(confirmation)
}

// Recover makes the user's key the founder's, in place of one that is lost. Its
// authority is that the user can write the store, which no confined run can.
func (r *Reconciler) Recover(ctx context.Context, public ssh.PublicKey) error {
	if at, err := site.Load(r.Project); err != nil {
		return err
	} else if len(at.Founders) > 0 && at.Founders[len(at.Founders)-1] != confirm.Line(public) {
		at.Founders = append(at.Founders, confirm.Line(public))
		if err := at.Save(r.Project); err != nil {
			return err
		}
	}
	return r.Store.Write(ctx, func(tx *state.Tx) {
		before, after := state.Founder.Get(tx), confirm.Line(public)
		if before == "" || before == after {
			return
		}
		state.Founder.Set(tx, after)
		confirmed := tx.Confirmed()
		terms := Terms{Kind: Recovery, Target: confirmed.Roster.Org.Name, Generation: confirmed.Revision, Content: encode(after)}
		tx.AddReceipts([]state.Receipt{{
			ID: terms.id(state.Identity.Get(tx)), At: r.Now().UTC(), Kind: Recovery, Target: terms.Target,
			Reason: "the founder's key was replaced", Changes: diff(encode(before), terms.Content), Signer: ssh.FingerprintSHA256(public),
		}})
	})
}
