package main

import (
	"encoding/json"
	"slices"
	"strings"
	"sync"

	"corpus/plugins/host"
	"corpus/plugins/hostpb"
)

// updates turns the agent's messages into corpus's events, and answers its questions.
type updates struct {
	run
	agent agent

	mu sync.Mutex
	// conversation is set during a turn. What comes between turns is history, replayed by a load.
	conversation string
	calls        map[string]toolCall
}

func (u *updates) follow(conversation string) {
	u.mu.Lock()
	defer u.mu.Unlock()
	u.conversation, u.calls = conversation, map[string]toolCall{}
}

func (u *updates) handle(method string, raw json.RawMessage, _ bool) host.Object {
	var p params
	_ = json.Unmarshal(raw, &p) // A field of an unexpected type is skipped.
	u.mu.Lock()
	defer u.mu.Unlock()
	switch {
	case method == "session/request_permission":
		return host.Object{"outcome": u.decide(p)}
	case method == "session/update" && u.conversation != "":
		out := u.out
		if p.Conversation != u.conversation {
			out = out.Agent("subagent")
		}
		u.take(p.Update, out)
		u.agent.observe(p.Update)
	}
	return nil
}

func (u *updates) take(change update, out *host.Output) {
	switch change.Type {
	case "agent_message_chunk":
		out.Text(change.text())
	case "agent_thought_chunk":
		out.Thought(change.text())
	case "usage_update":
		out.Context(change.Used, change.Size)
	case "tool_call", "tool_call_update":
		call := u.calls[change.ID].with(change.toolCall)
		// A call that is pending may not have its input yet.
		if call.Status != "pending" && !call.announced {
			name, _ := u.agent.kindOf(call)
			out.Break()
			out.ToolCall(call.ID, name, call.input())
			call.announced = true
		}
		if u.calls[call.ID] = call; call.Status == "completed" || call.Status == "failed" {
			out.ToolResult(call.ID, call.text(), call.Status == "failed")
			delete(u.calls, call.ID)
		}
	}
}

// decide answers a request for permission, for that one call. An option's id is the
// agent's own, so it is chosen by its kind.
func (u *updates) decide(p params) host.Object {
	call, want := u.calls[p.ToolCall.ID].with(p.ToolCall), "allow_once"
	if name, kind := u.agent.kindOf(call); u.conversation == "" || !u.allows(call, name, kind) {
		u.out.Denied(name, call.input())
		want = "reject_once"
	}
	for _, option := range p.Options {
		if option.Kind == want {
			return host.Object{"outcome": "selected", "optionId": option.OptionID}
		}
	}
	return host.Object{"outcome": "cancelled"}
}

func (u *updates) allows(call toolCall, name, kind string) bool {
	// The protocol does not say which server a tool is from, but agents put that in its name.
	served := func(s *hostpb.McpServer) bool { return strings.Contains(name, s.GetName()) }
	return u.permit.Allows(name, kind) || kind == "" && (call.Kind == "think" || slices.ContainsFunc(u.start.GetMcp(), served))
}
