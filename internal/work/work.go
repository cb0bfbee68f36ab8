// Package work takes a request to a reviewed, tested, landed change: it leases the
// scope, prepares the trees, seals and checks what a maker leaves, has it reviewed,
// and lands it. Models make and judge; every other step is code.
package work

import (
	"context"
	"errors"
	"fmt"

	"corpus/internal/git"
	"corpus/internal/plain"
	"corpus/reconciler"
)

// MaxAmendments is how often work on one revision of a request goes back to a maker.
const MaxAmendments = 2

// Shop does an organisation's work on this machine.
type Shop struct{ *reconciler.Reconciler }

// In returns an organisation's shop.
func In(r *reconciler.Reconciler) Shop { return Shop{r} }

func (s Shop) repo() git.Repo { return git.Repo{Project: s.Project.Main()} }

// tip returns the end of the branch that jobs start from and land on.
func (s Shop) tip(ctx context.Context, remote, branch string) (tip string, err error) {
	switch {
	case branch == "":
		return "", errors.New("there is no branch for jobs to land on: declare org.branch, and run `corpus apply`")
	case remote != "":
		return s.Upstream(ctx, remote, branch)
	}
	if tip, err = s.repo().Resolve(ctx, "refs/heads/"+branch); err != nil && ctx.Err() == nil {
		err = fmt.Errorf("the branch %s has no commit for jobs to start from: make one, or change org.branch (%w)", branch, err)
	}
	return tip, err
}

func short(commit string) string { return reconciler.Short(commit) }

// some lists the first few of many.
func some(items []string) string {
	const few = 20
	return plain.Few(items, few)
}
