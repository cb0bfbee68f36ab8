package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"corpus/plugins/host"
)

// grace is how long the program has to end after SIGTERM.
const grace = 2 * time.Second

// session is one Claude Code process.
type session struct {
	*host.Program
	start  *host.Start
	out    *host.Output
	permit *host.Permit
	hello  hello

	replies chan response
	ends    chan error // The outcome of each turn.
}

func newSession(program *host.Program, start *host.Start, out *host.Output) *session {
	s := &session{
		Program: program, start: start, out: out, permit: host.NewPermit(start),
		replies: make(chan response, 1), ends: make(chan error, 1),
	}
	go newReader(s).read()
	return s
}

// send writes a line. If the program has gone, the end of its output says so.
func (s *session) send(o order) { _ = s.Send(o) }

// control sends a control request, whose id is its subtype.
func (s *session) control(subtype string) {
	s.send(order{Type: "control_request", RequestID: subtype, Request: &request{Subtype: subtype}})
}

// inquire makes a control request between turns and returns its answer.
func inquire[T any](ctx context.Context, s *session, subtype string) (answer T, err error) {
	s.control(subtype)
	select {
	case reply := <-s.replies:
		if reply.Error != "" {
			return answer, fmt.Errorf("%s: %s", subtype, reply.Error)
		}
		return answer, json.Unmarshal(reply.Response, &answer)
	case err := <-s.ends:
		return answer, cmp.Or(err, errors.New("the program ended a turn that had not begun"))
	case <-s.Gone():
		return answer, s.lastEnd()
	case <-ctx.Done():
		return answer, ctx.Err()
	}
}

// lastEnd says why the program has gone, which it may have given as a turn's result.
func (s *session) lastEnd() error {
	select {
	case err := <-s.ends:
		return err
	default:
		return s.Wait()
	}
}

// greet checks all that can be checked before a turn costs money.
func (s *session) greet(ctx context.Context, options host.Launcher) (err error) {
	if s.hello, err = inquire[hello](ctx, s, "initialize"); err != nil {
		return err
	}
	if err := errors.Join(host.CheckLane(s.start, s.hello.lane()), options.CheckModel(s.start, s.hello.models())); err != nil {
		return err
	}
	// A new conversation cannot be resumed before its first turn, so it is named then.
	s.out.Session(s.start.GetSession(), s.start.GetModel())
	return s.awaitServers(ctx)
}

// awaitServers fails if an MCP server does not attach. The program would go on without it.
func (s *session) awaitServers(ctx context.Context) error {
	type server struct{ Name, Status, Error string }
	for pause := 2 * time.Millisecond; ; pause = min(pause+time.Millisecond, 100*time.Millisecond) {
		status, err := inquire[struct{ MCPServers []server }](ctx, s, "mcp_status")
		if err != nil {
			return err
		}
		pending := false
		for _, want := range s.start.GetMcp() {
			i := slices.IndexFunc(status.MCPServers, func(got server) bool { return got.Name == want.GetName() })
			switch {
			case i < 0:
				return host.NotAttached(want.GetName(), "the program does not list it")
			case status.MCPServers[i].Status == "pending":
				pending = true
			case status.MCPServers[i].Status != "connected":
				return host.NotAttached(want.GetName(), cmp.Or(status.MCPServers[i].Error, status.MCPServers[i].Status))
			}
		}
		if !pending {
			return nil
		}
		time.Sleep(pause) // The protocol has no event for it.
	}
}

func (s *session) Turn(ctx context.Context, turn *host.Turn) error {
	select {
	case <-s.ends: //nolint:errcheck // A result between turns ends nothing.
	default:
	}
	s.permit.Begin(turn)
	s.send(order{Type: "user", Message: &prompt{Role: "user", Content: turn.GetPrompt()}})
	defer context.AfterFunc(ctx, func() { s.control("interrupt") })()
	select {
	case err := <-s.ends:
		return err
	case <-s.Gone():
		return s.lastEnd()
	}
}

// answer replies to a control request of the program's. None is left waiting.
func (s *session) answer(l line, out *host.Output) {
	reply := &response{Subtype: "success", RequestID: l.RequestID}
	switch tool := l.Request.Tool; {
	case l.Request.Subtype != "can_use_tool":
		reply.Subtype, reply.Error = "error", "nobody is here to answer"
	case s.permit.Allows(kinds.Of(tool), tool) || strings.HasPrefix(tool, "mcp__"):
		reply.Response = fmt.Appendf(nil, `{"behavior":"allow","updatedInput":%s}`, l.Request.Input)
	default:
		out.Denied(tool, string(l.Request.Input))
		reply.Response = fmt.Appendf(nil, `{"behavior":"deny","message":%q}`, host.Refusal)
	}
	go s.send(order{Type: "control_response", Response: reply}) // Reading must never wait on writing.
}
