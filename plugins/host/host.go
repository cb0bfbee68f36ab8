// Package host is the SDK for writing a corpus host plugin. Implement [Host], call
// [Serve] from main, and name the binary corpus-host-NAME.
package host

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os/exec"

	"corpus/plugins/hostpb"
)

// The protocol's messages that a host meets most. Package hostpb has the rest.
type (
	// Description says what a host can do and which options it takes.
	Description = hostpb.Description
	// Capabilities is the part of a Description that says what a host can do.
	Capabilities = hostpb.Capabilities
	// Option is one setting that a roster may give a host.
	Option = hostpb.Option
	// Start is all that a host is told about a run.
	Start = hostpb.Start
	// Turn is one prompt.
	Turn = hostpb.Turn
	// Usage is spend since the last report.
	Usage = hostpb.Usage
	// ProbeResult is what a handshake with the agent program showed.
	ProbeResult = hostpb.ProbeResult
)

// Host is a way to run agents.
//
// An error that wraps a [*hostpb.Failure] keeps its kind, such as a rate limit. Any
// other is a plain failure.
type Host interface {
	// Describe says what the host can do. It must not start anything.
	Describe() *Description
	// Open starts an agent and returns once it can take a turn, having made no
	// model call. The context ends when the run does.
	Open(ctx context.Context, start *Start, out *Output) (Session, error)
}

// Session is a running agent. Its methods are called one at a time.
type Session interface {
	// Turn runs one prompt to its end. The context is cancelled to interrupt it:
	// Turn then stops the agent's work, reports the usage so far and returns.
	Turn(ctx context.Context, turn *Turn) error
	// Close ends the agent. Processes that remain are then killed.
	Close() error
}

// Prober is a Host with its own check for `corpus doctor`. Without one, the check
// is to open a session and close it.
type Prober interface {
	// Probe makes a real handshake with the agent program and no paid call.
	Probe(ctx context.Context, start *Start) (*ProbeResult, error)
}

// Loginer is a Host whose program has a sign-in command.
type Loginer interface {
	// Login returns the command that signs in to start's state folder.
	Login(start *Start) (*hostpb.Command, error)
}

// Options decodes a run's options, which corpus has checked against the description.
func Options[T any](start *Start) (T, error) {
	var options T
	if raw := start.GetOptions(); len(raw) > 0 {
		if err := json.Unmarshal(raw, &options); err != nil {
			return options, fmt.Errorf("read the options: %w", err)
		}
	}
	return options, nil
}

// failure gives an error its place in the protocol.
func failure(err error) *hostpb.Failure {
	if err == nil {
		return nil
	}
	f := hostpb.Failf(hostpb.Failure_FAILED, "%v", err)
	var typed *hostpb.Failure
	var path *fs.PathError
	switch {
	case errors.As(err, &typed):
		f.Kind, f.RetryAfterMs = typed.GetKind(), typed.GetRetryAfterMs()
	case errors.Is(err, exec.ErrNotFound), errors.As(err, &path) && path.Op == "fork/exec" && errors.Is(err, fs.ErrNotExist):
		f.Kind = hostpb.Failure_PROGRAM_MISSING
	}
	return f
}
