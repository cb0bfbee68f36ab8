package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"corpus/plugins/host"
	"corpus/plugins/host/rpc"
)

// grace is how long a program has to end after SIGTERM.
const grace = time.Second

func open(ctx context.Context, start *host.Start, out *host.Output) (*session, error) {
	r, err := newRun(start, out)
	if err != nil {
		return nil, err
	}
	cmd, err := host.Command(start, r.options.Command...)
	if err != nil {
		return nil, err
	}
	agent, files := r.agent(), host.NewFiles()
	how, err := agent.prepare(files)
	host.Withhold(start, how.keys)
	cmd.Args, cmd.Env = append(cmd.Args, how.args...), append(cmd.Env, how.env...)
	cmd.Env = append(cmd.Env, "BASH_ENV="+files.Restore(how.keys, how.env...))
	if err := errors.Join(err, files.Err()); err != nil {
		return nil, err
	}
	program, err := host.Launch(cmd, out, cmp.Or(how.grace, grace))
	if err != nil {
		return nil, err
	}
	s := &session{run: r, agent: agent, instructions: how.instructions, found: &host.ProbeResult{Lane: how.lane}}
	s.updates = &updates{run: r, agent: agent}
	s.Conn = rpc.Connect(ctx, program, s.updates.handle)
	if err := s.begin(ctx); err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return s, nil
}

func (s *session) begin(ctx context.Context) error {
	checked := make(chan error, 1)
	go func() { checked <- s.agent.checkServers(ctx) }()
	h, err := rpc.Call[hello](ctx, s.Conn, "initialize", host.Object{
		"protocolVersion": protocolVersion, "clientCapabilities": host.Object{}, "clientInfo": host.Object{"name": "corpus", "version": "1"},
	})
	if err := cmp.Or(err, <-checked); err != nil {
		return err
	}
	if h.ProtocolVersion != protocolVersion {
		return fmt.Errorf("the agent speaks version %d of ACP, and corpus version %d", h.ProtocolVersion, protocolVersion)
	}
	for _, server := range s.start.GetMcp() {
		if server.GetUrl() != "" && !h.Can.MCP.HTTP {
			return host.NotAttached(server.GetName(), "the agent cannot attach a server by its url")
		}
	}
	s.found.Version = strings.TrimSpace(cmp.Or(h.Info.Title, h.Info.Name, s.options.Command[0]) + " " + h.Info.Version)
	c, err := s.openConversation(ctx, h)
	if err != nil {
		return err
	}
	if err := s.bind(ctx, c); err != nil {
		return err
	}
	// A new conversation may not be kept before its first turn, so it is named then.
	s.out.Session(s.start.GetSession(), s.model)
	return s.agent.opened(ctx, s.id)
}

// bind sets the conversation's model and effort.
func (s *session) bind(ctx context.Context, c conversation) (err error) {
	var models []host.Model
	models, s.model = c.models()
	s.found.Models = host.ModelNames(models)
	if want := s.start.GetModel(); want != "" && want != s.model {
		if err := s.options.CheckModel(&host.Start{Model: want}, models); err != nil {
			return err
		}
		if s.model = want; c.setting("model").ID != "" {
			c, err = s.set(ctx, c.setting("model"), want)
		} else {
			err = s.Do(ctx, "session/set_model", host.Object{"sessionId": s.id, "modelId": want})
		}
	}
	if err != nil || s.start.GetEffort() == "" {
		return err
	}
	effort := c.setting("thought_level")
	if err := (host.Model{Names: []string{s.model}, Efforts: values(effort.Options)}).CheckEffort(s.start.GetEffort()); err != nil {
		return err
	}
	_, err = s.set(ctx, effort, s.start.GetEffort())
	return err
}

func (s *session) set(ctx context.Context, what setting, value string) (conversation, error) {
	return rpc.Call[conversation](ctx, s.Conn, "session/set_config_option", host.Object{"sessionId": s.id, "configId": what.ID, "value": value})
}
