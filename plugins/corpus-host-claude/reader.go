package main

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"time"

	"corpus/plugins/host"
	"corpus/plugins/hostpb"
)

// reader turns the program's output into events. One goroutine uses it.
type reader struct {
	*session
	meter meter
	// agents names the subagent behind each tool call that started one or that one made.
	agents map[string]string
	// streaming is the holder's latest message to have come in pieces.
	streaming message
	// refusal is why the turn in progress was given up, if it was.
	refusal error
	limit   limitInfo
}

func newReader(s *session) *reader {
	return &reader{session: s, meter: newMeter(), agents: map[string]string{}}
}

func (r *reader) read() {
	for {
		var l line
		if r.Receive(&l) != nil {
			return
		}
		r.take(l)
	}
}

func (r *reader) take(l line) {
	out := r.out
	if l.Parent != "" {
		out = out.Agent(cmp.Or(r.agents[l.Parent], l.Subagent, "subagent"))
	}
	switch l.Type {
	case "control_response":
		if l.Response.RequestID != "interrupt" {
			host.Offer(r.replies, l.Response)
		}
	case "control_request":
		r.answer(l, r.out.Agent(r.agents[l.Request.ToolUse]))
	case "system":
		r.system(l)
	case "stream_event":
		if l.Parent == "" {
			r.piece(l.Event)
		}
	case "assistant", "user":
		r.whole(l, out)
	case "rate_limit_event":
		if r.limit = l.Limit; l.Limit.Utilization != nil {
			out.Quota(&hostpb.Quota{Used: *l.Limit.Utilization, ResetsUnix: l.Limit.ResetsAt})
		}
	case "result":
		r.meter.settle(out, l.Spent)
		host.Offer(r.ends, r.outcome(l))
		r.refusal = nil
		clear(r.agents)
	}
}

// patience is the number of refused calls after which a turn is given up. The first
// may only mean that a token needs refreshing; the program would try for minutes.
const patience = 2

func (r *reader) system(l line) {
	switch l.Subtype {
	case "init":
		r.out.Session(l.Session, l.Model)
	case "task_started":
		r.agents[l.ToolUse] = l.Subagent
	case "api_retry":
		r.out.Log(fmt.Sprintf("the model's API answered %d; trying again\n", l.Status))
		wait := time.Duration(l.RetryDelay) * time.Millisecond
		if wait < patience*time.Second {
			wait = 0 // It is the program's own back-off, and says nothing of the reset.
		}
		if refusal := r.refused(l.Status, http.StatusText(l.Status), wait); refusal != nil && (l.Attempt >= patience || wait > 0) && r.refusal == nil {
			r.refusal = refusal
			go r.control("interrupt")
		}
	}
}

// piece takes part of a message of the holder's.
func (r *reader) piece(e streamEvent) {
	switch e.Type {
	case "message_start":
		r.streaming = e.Message
		r.out.Break()
	case "content_block_delta":
		r.out.Text(e.Delta.Text)
		r.out.Thought(e.Delta.Thinking)
	case "message_delta":
		r.streaming.Usage = usage(host.Tokens(r.streaming.Usage).Max(host.Tokens(e.Usage)))
		r.meter.call(r.out, r.streaming, true)
	}
}

// whole takes a finished message. A subagent's comes no other way.
func (r *reader) whole(l line, out *host.Output) {
	m := l.Message
	unseen := l.Type == "assistant" && m.ID != r.streaming.ID && m.Model != synthetic
	for _, b := range m.Content {
		switch {
		case b.Type == "tool_use":
			r.agents[b.ID] = cmp.Or(r.agents[b.ID], l.Subagent)
			out.ToolCall(b.ID, b.Name, string(b.Input))
		case b.Type == "tool_result":
			out.ToolResult(b.ToolUse, b.Content.String(), b.IsError)
		case unseen:
			out.Break()
			out.Text(b.Text)
			out.Thought(b.Thinking)
		}
	}
	if unseen {
		r.meter.call(out, m, l.Parent == "")
	}
}

func (r *reader) outcome(l line) error {
	if !l.IsError && l.Subtype == "success" {
		return nil
	}
	text := cmp.Or(strings.Join(l.Errors, "; "), l.Result, l.Subtype)
	switch {
	case l.Subtype == "error_max_budget_usd":
		return hostpb.Failf(hostpb.Failure_SPEND_CAP, "%s", text)
	case strings.Contains(text, "No conversation found"), strings.Contains(text, "--resume requires a valid session"):
		return hostpb.Failf(hostpb.Failure_SESSION_LOST, "%s", text)
	case strings.Contains(text, "/login"):
		return hostpb.Failf(hostpb.Failure_LOGIN_EXPIRED, "%s", text)
	}
	return cmp.Or(r.refusal, r.refused(l.APIStatus, text, 0), errors.New(text))
}

// refused is [host.Refused] with a subscription's reset time, if that is known.
func (r *reader) refused(status int, text string, wait time.Duration) error {
	if r.limit.Status == "rejected" {
		wait = max(wait, time.Until(time.Unix(r.limit.ResetsAt, 0)))
	}
	return host.Refused(status, text, wait)
}
