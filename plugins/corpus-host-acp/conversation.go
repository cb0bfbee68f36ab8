package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"corpus/plugins/host"
	"corpus/plugins/host/rpc"
	"corpus/plugins/hostpb"
)

// openConversation starts or resumes one. Its name for corpus is a digest of its
// folder, one of the instructions that its prompts have carried, and the agent's id.
func (s *session) openConversation(ctx context.Context, h hello) (conversation, error) {
	where, rest, resuming := strings.Cut(s.start.GetSession(), " ")
	given, id, _ := strings.Cut(rest, " ")
	method, params := "session/new", host.Object{"cwd": s.start.GetDir(), "mcpServers": servers(s.start)}
	s.resumable = h.Can.LoadSession || h.Can.Session.Resume != nil
	switch {
	case s.start.GetSession() == "":
	case where != host.Digest(s.start.GetDir()): // An agent would refuse, or go on in the old folder.
		return conversation{}, hostpb.Failf(hostpb.Failure_SESSION_LOST, "the conversation began in another folder")
	case !s.resumable:
		return conversation{}, hostpb.Failf(hostpb.Failure_SESSION_LOST, "the agent no longer resumes conversations")
	case h.Can.Session.Resume != nil:
		method, params["sessionId"] = "session/resume", id
	default:
		method, params["sessionId"] = "session/load", id
	}
	c, err := rpc.Call[conversation](ctx, s.Conn, method, params)
	if refusal := s.refused(err); refusal != nil {
		return c, refusal
	} else if resuming && s.lost(ctx, h, id, err) {
		return c, hostpb.Failf(hostpb.Failure_SESSION_LOST, "%v", err)
	}
	if resuming && err != nil {
		return c, fmt.Errorf("%w: the conversation is kept; the third such failure in a row starts a fresh one", err)
	}
	s.id, s.given = cmp.Or(id, c.ID), given
	return c, err
}

// name returns what resumes the conversation, if anything can.
func (s *session) name() string {
	if !s.resumable {
		return ""
	}
	return host.Digest(s.start.GetDir()) + " " + s.given + " " + s.id
}

// unknownConversation matches how agents say, under any code, that they lack a conversation.
const unknownConversation = `(?i)(invalid|unknown|no such|no previous) (session|conversation)|(session|conversation)( \S+)? (not found|does not exist)`

// lost reports whether a failure to resume shows that the conversation has gone. Any other
// may pass, and must not cost the holder its history.
func (s *session) lost(ctx context.Context, h hello, id string, failure error) bool {
	refusal, refused := errors.AsType[*rpc.Error](failure)
	switch {
	case !refused:
		return false
	case refusal.Code == resourceNotFound, regexp.MustCompile(unknownConversation).MatchString(refusal.Message):
		return true
	case h.Can.Session.List == nil:
		return false
	}
	// Some, such as opencode, give the same error whatever is wrong.
	list, err := rpc.Call[conversations](ctx, s.Conn, "session/list", host.Object{"cwd": s.start.GetDir()})
	return err == nil && list.NextCursor == "" && !slices.ContainsFunc(list.Sessions, func(c conversation) bool { return c.ID == id })
}
