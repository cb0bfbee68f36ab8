package main

import (
	"context"
	"time"

	"corpus/plugins/host"
	"corpus/plugins/host/rpc"
)

// grace is how long the program has to end after SIGTERM. It has saved the thread by
// the end of each turn, and would linger for seconds while an ask waits.
const grace = 10 * time.Millisecond

// session is one Codex process with one thread, and those of its subagents.
type session struct {
	*rpc.Conn
	start  *host.Start
	out    *host.Output
	permit *host.Permit
	events *events
	found  *host.ProbeResult
}

func newSession(ctx context.Context, program *host.Program, start *host.Start, out *host.Output) *session {
	permit := host.NewPermit(start)
	events := newEvents(out, permit)
	s := &session{start: start, out: out, permit: permit, events: events}
	events.identify = func(thread string) { s.identify(ctx, thread) }
	events.interrupt = func(thread, turn string) { s.interrupt(ctx, thread, turn) }
	s.Conn = rpc.Connect(ctx, program, events.handle)
	return s
}

func (s *session) identify(ctx context.Context, thread string) {
	read, _ := rpc.Call[struct{ Thread struct{ AgentRole string } }](ctx, s.Conn, "thread/read", host.Object{"threadId": thread}) // Then it stays unnamed.
	for _, member := range s.start.GetAgents() {
		if member.GetName() == read.Thread.AgentRole {
			s.events.named(thread, member)
		}
	}
}

func (s *session) Turn(ctx context.Context, turn *host.Turn) error {
	s.permit.Begin(turn)
	ended, hopeless := s.events.beginTurn()
	calls := context.WithoutCancel(ctx)
	input := []host.Object{{"type": "text", "text": turn.GetPrompt()}}
	started, err := rpc.Call[struct{ Turn struct{ ID string } }](calls, s.Conn, "turn/start", host.Object{"threadId": s.events.thread, "input": input})
	if err != nil {
		return err
	}
	defer s.quiet(calls)
	var refusal error
	for interrupted := ctx.Done(); ; {
		select {
		case err := <-ended:
			if err != nil && refusal != nil {
				return refusal
			}
			return err
		case <-s.Gone():
			return s.Wait()
		case refusal = <-hopeless:
		case <-interrupted:
		}
		interrupted, hopeless = nil, nil
		s.interrupt(calls, s.events.thread, started.Turn.ID)
	}
}

func (s *session) interrupt(ctx context.Context, thread, turn string) {
	_ = s.Do(ctx, "turn/interrupt", host.Object{"threadId": thread, "turnId": turn}) // It may have just ended.
}

// quiet ends the subagents and commands that Codex lets outlive a turn, even an interrupted one.
func (s *session) quiet(ctx context.Context) {
	for thread, turn := range s.events.busy() {
		if turn != "" {
			s.interrupt(ctx, thread, turn)
		}
		_ = s.Do(ctx, "thread/backgroundTerminals/clean", host.Object{"threadId": thread}) // A subagent's may be closed.
	}
}
