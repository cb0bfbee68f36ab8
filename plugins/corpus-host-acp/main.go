// Command corpus-host-acp runs any agent that speaks the Agent Client Protocol as a seat.
// It knows opencode and Gemini CLI well enough to make up for what the protocol leaves out.
package main

import (
	"context"
	"errors"
	"fmt"

	"corpus/plugins/host"
	"corpus/plugins/hostpb"
)

func main() { host.Serve(acpHost{}) }

type acpHost struct{}

type options struct {
	host.Launcher
	Login  []string    `json:"login"`
	Config host.Object `json:"config"`
}

func (acpHost) Describe() *host.Description {
	launcher := host.LauncherOptions()
	launcher[0].Required, launcher[0].Help = true, `the command that serves ACP, such as ["opencode", "acp"] or ["gemini", "--acp"]`
	return &host.Description{
		// An agent need not ask before it uses a tool, nor report what it spends.
		Capabilities: &host.Capabilities{Model: true, Resume: true, Mcp: true, Effort: true, Login: true},
		Variants:     []*hostpb.Variant{opencodeVariant(), geminiVariant()},
		Options: append(launcher,
			&host.Option{Name: "login", Type: hostpb.Option_STRINGS, Help: "the command that signs the agent in"},
			&host.Option{Name: "config", Type: hostpb.Option_OBJECT, Help: "further settings for opencode or Gemini CLI, as in its own file"},
		),
	}
}

func (acpHost) Open(ctx context.Context, start *host.Start, out *host.Output) (host.Session, error) {
	return open(ctx, start, out)
}

func (acpHost) Probe(ctx context.Context, start *host.Start) (*host.ProbeResult, error) {
	s, err := open(ctx, start, host.Discard())
	if err != nil {
		return nil, err
	}
	return s.found, s.Close()
}

func (acpHost) Login(start *host.Start) (*hostpb.Command, error) {
	r, err := newRun(start, host.Discard())
	if err != nil {
		return nil, err
	}
	login := r.agent().login()
	if len(r.options.Login) > 0 {
		login.Argv = r.options.Login
	}
	if len(login.GetArgv()) == 0 {
		return nil, fmt.Errorf("host %s does not say how its agent signs in: set options.login, or name a key's variable in env", start.GetHost())
	}
	return login, nil
}

// run is what every part of the plugin knows of a run.
type run struct {
	start   *host.Start
	options options
	out     *host.Output
	permit  *host.Permit
}

func newRun(start *host.Start, out *host.Output) (run, error) {
	o, err := host.Options[options](start)
	if err != nil || len(o.Command) == 0 {
		return run{}, errors.Join(errors.New("options.command is needed"), err)
	}
	return run{start, o, out, host.NewPermit(start)}, nil
}

// agent returns the one that the command starts.
func (r run) agent() agent {
	switch {
	case opencodeVariant().Fits(r.options.Command):
		return &opencode{run: r}
	case geminiVariant().Fits(r.options.Command):
		return &gemini{run: r}
	}
	return &plain{run: r}
}
