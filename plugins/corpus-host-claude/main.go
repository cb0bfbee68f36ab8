// Command corpus-host-claude runs Claude Code as a seat, over its stream-json protocol.
package main

import (
	"context"
	"errors"

	"corpus/plugins/host"
	"corpus/plugins/hostpb"
)

const program = "claude"

func main() { host.Serve(claudeHost{}) }

type claudeHost struct{}

func (claudeHost) Describe() *host.Description {
	return &host.Description{
		Family: "anthropic", Program: program, Options: host.LauncherOptions(),
		Capabilities: &host.Capabilities{
			Model: true, Resume: true, Mcp: true, Tools: true, Tokens: true, Cost: true, LiveUsage: true,
			SpendCap: true, Subagents: true, Skills: true, Effort: true, Login: true, Quota: true,
		},
	}
}

func (claudeHost) Open(ctx context.Context, start *host.Start, out *host.Output) (host.Session, error) {
	return open(ctx, start, out)
}

func (claudeHost) Probe(ctx context.Context, start *host.Start) (*host.ProbeResult, error) {
	s, err := open(ctx, start, host.Discard())
	if err != nil {
		return nil, err
	}
	return &host.ProbeResult{Version: "Claude Code " + s.hello.Version, Models: host.ModelNames(s.hello.models()), Lane: s.hello.lane()}, s.Close()
}

func (claudeHost) Login(start *host.Start) (*hostpb.Command, error) {
	options, err := host.Options[host.Launcher](start)
	return &hostpb.Command{Argv: options.Argv(program, "auth", "login"), Env: map[string]string{"CLAUDE_CONFIG_DIR": start.GetStateDir()}}, err
}

func open(ctx context.Context, start *host.Start, out *host.Output) (*session, error) {
	options, err := host.Options[host.Launcher](start)
	if err != nil {
		return nil, err
	}
	cmd, err := command(start, options)
	if err != nil {
		return nil, err
	}
	running, err := host.Launch(cmd, out, grace)
	if err != nil {
		return nil, err
	}
	s := newSession(running, start, out)
	if err := s.greet(ctx, options); err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return s, nil
}
