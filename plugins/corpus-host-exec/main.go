// Command corpus-host-exec runs any command as a seat, with no account or model.
package main

import (
	"context"
	"errors"
	"time"

	"corpus/plugins/host"
	"corpus/plugins/hostpb"
)

// grace is how long a command has to end after SIGTERM.
const grace = time.Second

func main() { host.Serve(execHost{}) }

type execHost struct{}

func (execHost) Describe() *host.Description {
	return &host.Description{
		Capabilities: &host.Capabilities{Tokens: true, Cost: true, LiveUsage: true},
		Options: []*host.Option{{
			Name: "command", Type: hostpb.Option_STRINGS, Required: true, Example: `["sh"]`,
			Help: `the program and its arguments, such as ["sh", "-c", "make test"]`,
		}},
	}
}

// Probe checks that the command exists. Running it would be a turn.
func (execHost) Probe(_ context.Context, start *host.Start) (*host.ProbeResult, error) {
	c, err := newCommand(start, nil)
	if err != nil {
		return nil, err
	}
	return &host.ProbeResult{Version: c.argv[0], Lane: hostpb.LaneLocal}, nil
}

func (execHost) Open(_ context.Context, start *host.Start, out *host.Output) (host.Session, error) {
	c, err := newCommand(start, out)
	if err != nil {
		return nil, err
	}
	if start.GetResident() {
		r := &resident{command: c}
		return r, r.start()
	}
	return oneShot{c}, nil
}

// command is a seat's command, ready to start.
type command struct {
	argv  []string
	order *host.Start
	out   *host.Output
}

func newCommand(start *host.Start, out *host.Output) (command, error) {
	options, err := host.Options[struct{ Command []string }](start)
	if err != nil || len(options.Command) == 0 {
		return command{}, errors.Join(errors.New("options.command is needed"), err)
	}
	_, err = host.Command(start, options.Command...)
	return command{argv: options.Command, order: start, out: out}, err
}

func (c command) spawn() (*host.Process, error) {
	cmd, err := host.Command(c.order, c.argv...)
	if err != nil {
		return nil, err
	}
	return host.Spawn(cmd, c.out)
}
