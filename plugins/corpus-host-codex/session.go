package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log"
	"os"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/sourcegraph/jsonrpc2"

	"corpus/plugins/host"
)

// grace is how long the program has to end after SIGTERM. It has saved the thread by
// the end of each turn, and would linger for seconds.
const grace = 200 * time.Millisecond

// session is one Codex process with one thread, and those of its subagents.
type session struct {
	process *host.Process
	conn    *jsonrpc2.Conn
	start   *host.Start
	out     *host.Output
	permit  *host.Permit
	events  *events
	found   *host.ProbeResult

	gone    chan struct{}
	closing atomic.Bool
}

func newSession(ctx context.Context, process *host.Process, start *host.Start, out *host.Output) *session {
	s := &session{process: process, start: start, out: out, permit: host.NewPermit(start), gone: make(chan struct{})}
	s.events = newEvents(start, out, s.permit)
	s.conn = jsonrpc2.NewConn(context.WithoutCancel(ctx), jsonrpc2.NewPlainObjectStream(process), s.events, jsonrpc2.SetLogger(log.New(out.Logger(), "", 0)))
	go func() {
		defer close(s.gone)
		<-s.conn.DisconnectNotify()
		process.Stop(grace)
		if !s.closing.Load() {
			out.Exited(process.Gone())
		}
	}()
	return s
}

func call[Result, Params any](ctx context.Context, s *session, method string, params Params) (result Result, err error) {
	err = s.conn.Call(ctx, method, params, &result)
	var refusal *jsonrpc2.Error
	switch {
	case err == nil || ctx.Err() != nil:
	case errors.As(err, &refusal):
		err = fmt.Errorf("%s: %s", method, refusal.Message)
	case errors.Is(err, jsonrpc2.ErrClosed), errors.Is(err, syscall.EPIPE), errors.Is(err, os.ErrClosed):
		<-s.gone
		err = s.process.Gone()
	}
	return result, err
}

// do makes a call whose result does not matter.
func (s *session) do(ctx context.Context, method string, params host.Object) error {
	_, err := call[json.RawMessage](ctx, s, method, params)
	return err
}

func (s *session) Turn(ctx context.Context, turn *host.Turn) error {
	s.permit.Begin(turn)
	ended, hopeless := s.events.beginTurn()
	calls := context.WithoutCancel(ctx)
	input := []host.Object{{"type": "text", "text": turn.GetPrompt()}}
	started, err := call[struct{ Turn struct{ ID string } }](calls, s, "turn/start", host.Object{"threadId": s.events.thread, "input": input})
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
		case <-s.gone:
			return s.process.Gone()
		case refusal = <-hopeless:
		case <-interrupted:
		}
		interrupted, hopeless = nil, nil
		s.interrupt(calls, s.events.thread, started.Turn.ID)
	}
}

func (s *session) interrupt(ctx context.Context, thread, turn string) {
	_ = s.do(ctx, "turn/interrupt", host.Object{"threadId": thread, "turnId": turn}) // It may have just ended.
}

// quiet ends the subagents and commands that Codex lets outlive a turn, even an interrupted one.
func (s *session) quiet(ctx context.Context) {
	for thread, turn := range s.events.busy() {
		if turn != "" {
			s.interrupt(ctx, thread, turn)
		}
		_ = s.do(ctx, "thread/backgroundTerminals/clean", host.Object{"threadId": thread}) // A subagent's may be closed.
	}
}

func (s *session) Close() error {
	s.closing.Store(true)
	s.process.Stop(grace)
	<-s.gone
	return nil
}
