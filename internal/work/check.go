package work

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"slices"
	"strings"
	"time"

	"corpus/internal/git"
	"corpus/internal/hosts"
	"corpus/reconciler"
	"corpus/state"
)

// checks returns the commands that a request's change must pass.
func (b bench) checks(r state.Request) []string { return slices.Concat(b.roster.Org.Checks, r.Checks) }

// check runs the checks in a tree that holds exactly the commit, until one fails.
func (b bench) check(ctx context.Context, commit string) (results []state.Check, err error) {
	commands := b.checks(b.request)
	if len(commands) == 0 {
		return nil, nil
	}
	if _, err := b.furnish(ctx, b.proof(), commit); err != nil {
		return nil, err
	}
	for _, command := range commands {
		result, err := b.run(ctx, b.proof(), command)
		if results = append(results, result); err != nil || result.Failure != "" {
			return results, err
		}
	}
	return results, nil
}

// failure says which of the checks failed, if one did.
func failure(checks []state.Check) string {
	for _, check := range checks {
		if check.Failure != "" {
			return fmt.Sprintf("`%s` failed: %s", check.Command, check.Failure)
		}
	}
	return ""
}

// outputs returns what failed checks printed, quoted.
func outputs(checks []state.Check) (text string) {
	for _, check := range checks {
		if check.Output != "" {
			text += "\n\nThe end of its output:\n\n" + reconciler.Quote(check.Output)
		}
	}
	return text
}

// run runs a command in a tree, confined as the maker is but as nobody: it has no
// door, no desk and none of the host's variables. An error means that it was not tried.
func (b bench) run(ctx context.Context, tree git.Tree, command string) (state.Check, error) {
	result, seat := state.Check{Command: command}, b.roster.Seats[b.job.Hands]
	room, err := hosts.NewRoom(b.Project, b.step.ID)
	if err != nil {
		return result, err
	}
	defer room.Remove()
	room.Pass(b.roster.Org.Workspace.Env...)
	if err := errors.Join(room.UseAccess(b.access(command), b.job.Hands), room.UsePlace(tree.Dir(), []string{tree.Dir()}, b.place(tree, b.attempt.N).Env)); err != nil {
		return result, err
	}
	timeout := cmp.Or(seat.Timeout.Std(), 30*time.Minute) // The maker's seat may have gone.
	limited, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	output, err := room.Shell(limited, command)
	var exit *exec.ExitError
	switch {
	case err == nil || ctx.Err() != nil:
		return result, ctx.Err()
	case limited.Err() != nil:
		result.Failure = fmt.Sprintf("it reached the maker's timeout of %s", timeout)
	case errors.As(err, &exit):
		result.Failure = exit.Error()
	default:
		return result, err
	}
	result.Output = strings.TrimSpace(output)
	return result, nil
}
