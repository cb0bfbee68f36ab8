package conformance

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"corpus/internal/hosts"
	"corpus/plugins/hostpb"
)

func (s subject) description(context.Context) (err error) {
	wrong := func(is bool, format string, args ...any) {
		if is {
			err = errors.Join(err, fmt.Errorf(format, args...))
		}
	}
	seen := map[string]bool{}
	for _, option := range s.Binary.Description.GetOptions() {
		name := option.GetName()
		wrong(name == "" || seen[name], "the option name %q is empty or repeated", name)
		wrong(option.GetHelp() == "", "the option %s has no help", name)
		wrong(option.GetExample() != "" && !json.Valid([]byte(option.GetExample())), "the example of the option %s is not JSON", name)
		seen[name] = true
	}
	wrong(s.can.GetLiveUsage() && !s.can.GetTokens() && !s.can.GetCost(), "it claims live usage, but neither tokens nor cost")
	wrong(s.can.GetSpendCap() && !s.can.GetCost(), "it claims a spend cap, but not cost")
	return err
}

func (s subject) probe(ctx context.Context) error {
	_, err := s.Probe(ctx)
	return err
}

func (s subject) order(ctx context.Context) error {
	return s.Stage(func(stage hosts.Stage) error {
		stream, err := stage.Run(ctx)
		if err != nil {
			return err
		}
		_ = stream.Send(&hostpb.Order{Order: &hostpb.Order_Turn{Turn: &hostpb.Turn{}}}) // Recv gives the reason.
		if event, err := stream.Recv(); err == nil && event.GetExit() == nil || errors.Is(err, io.EOF) || ctx.Err() != nil {
			return errors.New("a turn before the start was not answered with an error")
		}
		return nil
	})
}

func (s subject) start(ctx context.Context) error {
	if err := s.live(ctx, nil, nil); err != nil {
		return err
	}
	left, err := os.ReadDir(s.Dir)
	if len(left) > 0 {
		return fmt.Errorf("it left %s in the working folder, which may be a job's tree: use $TMPDIR", left[0].Name())
	}
	return err
}

func (s subject) lostSession(ctx context.Context) error {
	err := s.live(ctx, func(start *hostpb.Start) { start.Session = "00000000-0000-4000-8000-000000000000" }, nil)
	if !failedAs(err, hostpb.Failure_SESSION_LOST) {
		return errors.Join(errors.New("the start did not fail with SESSION_LOST"), err)
	}
	return nil
}

func (s subject) brokenServer(ctx context.Context) error {
	const name = "broken_on_purpose"
	err := s.live(ctx, func(start *hostpb.Start) { start.Mcp = []*hostpb.McpServer{{Name: name, Command: []string{"false"}}} }, nil)
	if err == nil || !strings.Contains(err.Error(), name) {
		return errors.Join(errors.New("the start did not fail with the server's name"), err)
	}
	return nil
}
