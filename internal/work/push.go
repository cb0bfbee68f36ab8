package work

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"slices"
	"strings"
	"time"

	"corpus/internal/git"
	"corpus/reconciler"
	"corpus/state"
)

const (
	// lookEvery is how often the loop looks whether a pushed change has been merged.
	lookEvery = 2 * time.Minute
	// lookTimeout bounds one look, and commandTimeout the declared command.
	lookTimeout    = 30 * time.Second
	commandTimeout = 5 * time.Minute
)

// headName returns the branch that a job's change is pushed as.
func headName(job state.Job, r state.Request) string {
	const maxWords = 5
	words := strings.FieldsFunc(strings.ToLower(r.Title), func(c rune) bool { return (c < 'a' || c > 'z') && (c < '0' || c > '9') })
	return "corpus/" + strings.Join(append(words[:min(len(words), maxWords)], job.ID), "-")
}

// announce records a push and runs the declared command. The record comes first, so
// a command that may have run is not run again unasked.
func (b bench) announce(ctx context.Context, l state.Landing) error {
	command := b.roster.Org.Landing.Command
	if l.Status, l.Note = state.LandingPushed, ""; command != "" {
		l.Note = fmt.Sprintf("org.landing.command may not have run: `corpus land %s` runs it again.", b.job.Request)
	}
	err := errors.Join(b.keep(ctx, state.PushedRef(b.job.ID), l.Commit), b.record(ctx, l))
	if err == nil && command != "" {
		var output string
		output, err = b.runCommand(ctx, command, l)
		if l.Announced, l.Note = err == nil, output; err != nil {
			err = fmt.Errorf("%s is pushed, but org.landing.command failed (%w); `corpus land %s` runs it again\n%s", l.Head, err, b.job.Request, output)
			l.Note = err.Error()
		}
		err = errors.Join(err, b.record(ctx, l))
	}
	return errors.Join(err, b.wait(ctx, ""))
}

// runCommand runs the operator's own command, unconfined and in their checkout. No
// one's words become part of its text: they arrive on stdin and in variables.
func (b bench) runCommand(ctx context.Context, command string, l state.Landing) (string, error) {
	story, err := state.Read(ctx, b.Store, func(tx *state.Tx) RequestStory { return requestStory(tx, b.request) })
	if err != nil {
		return "", err
	}
	ctx, cancel := context.WithTimeout(ctx, commandTimeout)
	defer cancel()
	cmd := exec.CommandContext(ctx, "sh", "-c", command)
	cmd.Dir, cmd.Stdin, cmd.WaitDelay = b.Project.Root, strings.NewReader(story.Text(false)), time.Second
	cmd.Env = append(git.Environ(), "CORPUS_REQUEST="+b.job.Request, "CORPUS_TITLE="+b.request.Title, "CORPUS_BRANCH="+l.Head, "CORPUS_TARGET="+l.Branch)
	output, err := cmd.CombinedOutput()
	if errors.Is(err, exec.ErrWaitDelay) { // It succeeded, and a child holds its output open.
		err = nil
	}
	return strings.TrimSpace(reconciler.Clip(string(output))), err
}

// wait leaves a job pushed until the next look.
func (b bench) wait(ctx context.Context, note string) error {
	return b.advance(ctx, func(tx *state.Tx, job *state.Job) error {
		reconciler.MovedOn(tx, *job, b.Now())
		job.Phase, job.Note, job.Due = state.JobPushed, note, b.Now().Add(lookEvery)
		return nil
	})
}

// look lands a pushed job if its change is on the remote's branch.
func (b bench) look(ctx context.Context) error {
	l, err := state.Read(ctx, b.Store, func(tx *state.Tx) state.Landing { return state.Landings.Last(tx, b.job.ID) })
	if err != nil {
		return err
	}
	return b.follow(ctx, l, false)
}

// follow is look for a known landing. With again, it runs a command that has not succeeded.
func (b bench) follow(ctx context.Context, l state.Landing, again bool) error {
	limited, cancel := context.WithTimeout(ctx, lookTimeout)
	defer cancel()
	tip, landed, err := "", false, b.checkRemotes(ctx, l)
	if err == nil {
		tip, err = b.tip(limited, l.Remote, l.Branch)
	}
	if err == nil {
		err = b.bring(limited, state.PushedRef(b.job.ID), l.Commit)
	}
	if err == nil {
		landed, err = b.repo().Absorbed(limited, tip, l.Onto, l.Commit)
	}
	switch {
	case err != nil:
		return b.wait(ctx, fmt.Sprintf("the last look at %s failed: %v", l.Remote, err))
	case landed:
		l.Note, l.SeenAt = "", tip
		return b.receipt(ctx, l)
	case again && !l.Announced:
		return b.announce(ctx, l)
	}
	return b.wait(ctx, "")
}

// Refresh tends the jobs that are under way, and looks now for each pushed change.
// What goes wrong is noted on the job.
func (s Shop) Refresh(ctx context.Context) {
	jobs, _ := state.Read(ctx, s.Store, func(tx *state.Tx) []state.Job { return tx.Jobs(false) }) // The caller's own read will say.
	if slices.ContainsFunc(jobs, func(job state.Job) bool { return !job.Phase.Waiting() }) {
		_ = s.Tend(ctx) // Whoever waits for a job is told what cannot be settled.
	}
	for _, job := range jobs {
		if job.Phase != state.JobPushed {
			continue
		}
		b, err := state.Read(ctx, s.Store, func(tx *state.Tx) bench { return s.bench(tx, state.Step{Job: job.ID}) })
		if err == nil && b.job.Phase == state.JobPushed {
			_ = b.look(ctx) // Another process may have seen it first.
		}
	}
}
