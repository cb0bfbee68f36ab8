package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"corpus/plugins/host"
	"corpus/plugins/host/rpc"
)

// session is one agent process with one conversation.
type session struct {
	*rpc.Conn
	run
	agent   agent
	updates *updates
	found   *host.ProbeResult

	// id is the agent's for the conversation.
	id, model string
	resumable bool
	// instructions go before each prompt until one has succeeded, as an agent may forget a
	// prompt that failed. Then given is their digest.
	instructions, given string
}

func (s *session) Turn(ctx context.Context, turn *host.Turn) error {
	s.permit.Begin(turn)
	s.out.Session(s.name(), s.model)
	text, digest := turn.GetPrompt(), host.Digest(s.instructions)
	untold := s.instructions != "" && s.given != digest
	if untold {
		text = "These are your instructions, in place of any earlier ones.\n\n" + s.instructions + "\n# The message\n\n" + text
	}
	err := s.prompt(ctx, text)
	if untold && err == nil {
		s.given = digest
		s.out.Session(s.name(), s.model)
	}
	return err
}

func (s *session) prompt(ctx context.Context, text string) error {
	s.updates.follow(s.id)
	defer s.updates.follow("")
	hopeless := s.agent.beginTurn()
	calls, ended := context.WithoutCancel(ctx), make(chan error, 1)
	go func() {
		params := host.Object{"sessionId": s.id, "prompt": []host.Object{{"type": "text", "text": text}}}
		reply, err := rpc.Call[promptReply](calls, s.Conn, "session/prompt", params)
		if err == nil && reply.StopReason != "end_turn" {
			err = fmt.Errorf("the agent stopped early: %s", reply.StopReason)
		}
		ended <- s.agent.endTurn(reply, cmp.Or(s.refused(err), err))
	}()
	var refusal error
	select {
	case err := <-ended:
		return err
	case refusal = <-hopeless:
	case <-ctx.Done():
	}
	// An agent ignores a cancel that overtakes its prompt.
	for {
		s.Notify(calls, "session/cancel", host.Object{"sessionId": s.id})
		select {
		case err := <-ended:
			return cmp.Or(refusal, err, ctx.Err())
		case <-time.After(grace):
		}
	}
}

// refused returns an error if a call's says that the account cannot be used, and
// otherwise nil. Some agents give the HTTP status as the code.
func (s *session) refused(err error) error {
	var refusal *rpc.Error
	switch {
	case !errors.As(err, &refusal):
		return nil
	case refusal.Code == authRequired:
		return fmt.Errorf("%w (%s)", host.CheckLane(s.start, ""), refusal.Message)
	}
	return host.Refused(refusal.Code, refusal.Message, 0)
}
