// Package conformance checks that a host plugin keeps the protocol, and does what its
// description claims. It drives the real binary, confined as in a run.
package conformance

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"time"

	"corpus/internal/hosts"
	"corpus/internal/project"
	"corpus/plugins/hostpb"
	"corpus/spec"
)

// timeout bounds one check.
const timeout = 4 * time.Minute

// Check is one rule of the protocol, ready to be tried on a host.
type Check struct {
	Name, Rule string
	// Skip, if set, says why it does not apply.
	Skip string
	Run  func(context.Context) error
}

// Alone returns a trial of a plugin that no roster declares.
func Alone(p project.Project, name string, binary hosts.Binary, options spec.Options) hosts.Trial {
	binary.Description = binary.Description.For(options)
	return hosts.Trial{Project: p, Binary: binary, Host: spec.Host{Plugin: name}, Seat: spec.Seat{Host: name, Options: options}}
}

// Checks returns the suite for a host. Unless live is set, it skips those that a model is paid for.
func Checks(trial hosts.Trial, live bool) (checks []Check) {
	trial, missing := withExamples(trial)
	if missing != nil {
		return []Check{{Name: "options", Run: func(context.Context) error { return missing }}}
	}
	trial.Name, trial.Seat.MCP, trial.Seat.Tools = "conformance", nil, []string{"read", "edit", "shell"}
	can := trial.Binary.Description.GetCapabilities()
	for _, c := range []struct {
		name, rule    string
		applies, paid bool
		run           func(subject, context.Context) error
	}{
		{"description", "its options and capabilities make sense", true, false, subject.description},
		{"probe", "a handshake succeeds", true, false, subject.probe},
		{"order", "a turn before the start is refused", true, false, subject.order},
		{"start", "it gets ready, ends when the orders do, and leaves the working folder alone", true, false, subject.start},
		{"lost-session", "a conversation that does not exist is reported as lost", can.GetResume(), false, subject.lostSession},
		{"broken-server", "an MCP server that does not attach fails the start", can.GetMcp(), false, subject.brokenServer},
		{"turns", "it answers two turns in one run, with the usage that it claims", true, true, subject.turns},
		{"interrupt", "a turn ends promptly when interrupted, and the next one works", true, true, subject.interrupt},
		{"charter", "the charter reaches the model", can.GetModel(), true, subject.charter},
		{"resume", "a new run has the conversation's history and the new charter", can.GetResume(), true, subject.resume},
		{"mcp", "the model can call a server's tool", can.GetMcp() && can.GetModel(), true, subject.mcp},
		{"tools", "a tool that the seat lacks is not used", can.GetTools() && can.GetModel(), true, subject.tools},
	} {
		check := Check{Name: c.name, Rule: c.rule, Run: func(ctx context.Context) error { return try(ctx, trial, c.run) }}
		if !c.applies {
			check.Skip = "the host does not claim it"
		} else if c.paid && can.GetModel() && !live {
			check.Skip = "it takes a paid turn, and the run is not live"
		}
		checks = append(checks, check)
	}
	return checks
}

// withExamples gives each required option that is missing its example.
func withExamples(trial hosts.Trial) (_ hosts.Trial, missing error) {
	options := spec.Options{}
	maps.Copy(options, trial.Seat.Options)
	for _, option := range trial.Missing() {
		if option.GetExample() == "" {
			missing = errors.Join(missing, fmt.Errorf("it cannot be checked without options.%s: %s", option.GetName(), option.GetHelp()))
		} else {
			options[option.GetName()] = json.RawMessage(option.GetExample())
		}
	}
	trial.Seat.Options = options
	return trial, missing
}

// subject is the host under test, with an empty working folder.
type subject struct {
	hosts.Trial
	can *hostpb.Capabilities
}

func try(ctx context.Context, trial hosts.Trial, check func(subject, context.Context) error) (err error) {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	if trial.Dir, err = os.MkdirTemp("", "corpus-check-"); err != nil {
		return err
	}
	defer project.RemoveAll(trial.Dir) //nolint:errcheck // It is temporary.
	return check(subject{trial, trial.Binary.Description.GetCapabilities()}, ctx)
}

// live has one run: started with the order as amended, used, and closed.
func (s subject) live(ctx context.Context, amend func(*hostpb.Start), use func(*hosts.Agent) error) error {
	return s.Stage(func(stage hosts.Stage) error {
		if amend != nil {
			amend(stage.Start)
		}
		agent, err := stage.Open(ctx)
		if err == nil && use != nil {
			err = use(agent)
		}
		if err != nil {
			return err
		}
		return agent.Close()
	})
}

func failedAs(err error, kind hostpb.Failure_Kind) bool {
	failure, ok := errors.AsType[*hostpb.Failure](err)
	return ok && failure.GetKind() == kind
}
