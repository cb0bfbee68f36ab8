package main

import (
	"encoding/json"
	"strings"
	"testing"

	"corpus/plugins/host"
	"corpus/plugins/hosttest"
)

func toolless(t *testing.T) run {
	t.Helper()
	return run{out: hosttest.Output(t), permit: host.NewPermit(nil)}
}

// Each line is a method and its parameters. Every request for permission gets an answer.
func FuzzUpdates(f *testing.F) {
	f.Add(`session/update {"sessionId":"s","update":{"sessionUpdate":"agent_message_chunk","content":{"type":"text","text":"Hi"}}}
session/update {"sessionId":"s","update":{"sessionUpdate":"tool_call","toolCallId":"1","kind":"execute","status":"pending","rawInput":{"command":"ls"}}}
session/request_permission {"sessionId":"s","toolCall":{"toolCallId":"1"},"options":[{"kind":"reject_once","optionId":"no"}]}
session/update {"sessionId":"x","update":{"sessionUpdate":"tool_call_update","toolCallId":"1","status":"failed","content":[{"content":{"text":"no"}}]}}
session/update {"sessionId":"s","update":{"sessionUpdate":"usage_update","used":1,"size":2}}`)
	f.Fuzz(func(t *testing.T, lines string) {
		r := toolless(t)
		u := &updates{run: r, agent: &plain{run: r}}
		u.follow("s")
		for line := range strings.Lines(lines) {
			method, raw, _ := strings.Cut(line, " ")
			if answer := u.handle(method, []byte(raw), true); (answer != nil) != (method == "session/request_permission") {
				t.Errorf("%s got the answer %v", line, answer)
			}
		}
	})
}

// Each line is one of opencode's events.
func FuzzFeed(f *testing.F) {
	f.Add(`{"type":"session.status","properties":{"sessionID":"s","status":{"type":"busy"}}}
{"type":"message.updated","properties":{"info":{"id":"m","role":"assistant","agent":"critic","modelID":"x"}}}
{"type":"message.part.updated","properties":{"part":{"id":"p","messageID":"m","type":"step-finish","cost":1,"tokens":{"input":1}}}}
{"type":"message.part.updated","properties":{"part":{"id":"q","messageID":"m","type":"tool","state":{"status":"error","input":{}}}}}
{"type":"session.status","properties":{"sessionID":"s","status":{"type":"retry","attempt":3,"message":"rate limit","next":1}}}
{"type":"session.error","properties":{"error":{"name":"ProviderAuthError"}}}
{"type":"session.status","properties":{"sessionID":"s","status":{"type":"idle"}}}`)
	f.Fuzz(func(t *testing.T, lines string) {
		feed := &feed{run: toolless(t), conversation: "s"}
		feed.beginTurn()
		for line := range strings.Lines(lines + "\n" + lines) { // An event may come again.
			var e event
			if _ = json.Unmarshal([]byte(line), &e); e.Type != "permission.asked" { // That is answered over the network.
				feed.take(t.Context(), e)
			}
		}
	})
}
