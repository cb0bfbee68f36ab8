// Command corpus-host-codex runs Codex as a seat, over the JSON-RPC protocol of `codex app-server`.
package main

import (
	"context"
	"errors"
	"strings"

	"corpus/plugins/host"
	"corpus/plugins/hostpb"
)

const program = "codex"

func main() { host.Serve(codexHost{}) }

type codexHost struct{}

type options struct {
	host.Launcher
	Config host.Object `json:"config"`
}

func (codexHost) Describe() *host.Description {
	return &host.Description{
		Family: "openai", Program: program,
		Capabilities: &host.Capabilities{
			Model: true, Resume: true, Mcp: true, Tools: true, Tokens: true, LiveUsage: true,
			Subagents: true, Skills: true, Effort: true, Login: true, Quota: true,
		},
		Options: append(host.LauncherOptions(), &host.Option{
			Name: "config", Type: hostpb.Option_OBJECT, Help: "further settings, as in Codex's config.toml",
		}),
	}
}

func (codexHost) Open(ctx context.Context, start *host.Start, out *host.Output) (host.Session, error) {
	return open(ctx, start, out)
}

func (codexHost) Probe(ctx context.Context, start *host.Start) (*host.ProbeResult, error) {
	s, err := open(ctx, start, host.Discard())
	if err != nil {
		return nil, err
	}
	return s.found, s.Close()
}

func (codexHost) Login(start *host.Start) (*hostpb.Command, error) {
	o, err := host.Options[options](start)
	return &hostpb.Command{Argv: o.Argv(program, "login"), Env: map[string]string{"CODEX_HOME": start.GetStateDir()}}, err
}

// unwanted lists the features that would load what was not declared, start turns
// that nobody asked for, or retry without end.
const unwanted = "plugins apps hooks goals memories skill_mcp_dependency_install shell_snapshot unbounded_connection_retries"

func open(ctx context.Context, start *host.Start, out *host.Output) (*session, error) {
	o, err := host.Options[options](start)
	if err != nil {
		return nil, err
	}
	argv := o.Argv(program, "app-server")
	for feature := range strings.FieldsSeq(unwanted) {
		argv = append(argv, "--disable", feature)
	}
	cmd, err := host.Command(start, argv...)
	if err != nil {
		return nil, err
	}
	cmd.Env = append(cmd.Env, "CODEX_HOME="+start.GetStateDir(), "RUST_LOG=off") // Its errors come as messages too.
	running, err := host.Launch(cmd, out, grace)
	if err != nil {
		return nil, err
	}
	s := newSession(ctx, running, start, out)
	if err := s.begin(ctx, o); err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return s, nil
}
