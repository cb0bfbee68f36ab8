package main

import (
	"encoding/json"
	"errors"
	"testing"

	"corpus/plugins/host"
	"corpus/plugins/hostpb"
)

// scripted answers each request with the next of its arguments.
const scripted = `for answer; do
	read -r request
	echo "{\"jsonrpc\":\"2.0\",$(echo "$request" | grep -o '"id":[0-9]*'),$answer}"
done
read -r request`

func TestOnlyAConversationThatHasGoneIsLost(t *testing.T) {
	t.Setenv("TMPDIR", t.TempDir())
	const (
		forgets  = `"result":{"protocolVersion":1}`
		loads    = `"result":{"protocolVersion":1,"agentCapabilities":{"loadSession":true}}`
		lists    = `"result":{"protocolVersion":1,"agentCapabilities":{"sessionCapabilities":{"resume":{},"list":{}}}}`
		troubled = `"error":{"code":-32603,"message":"Internal error","data":"the session store is locked"}`
	)
	for name, c := range map[string]struct {
		answers []string
		lost    bool
	}{
		"a passing failure":       {[]string{loads, troubled}, false},
		"the protocol's code":     {[]string{loads, `"error":{"code":-32002,"message":"Gone"}`}, true},
		"the agent's own words":   {[]string{loads, `"error":{"code":-32603,"message":"Session abc not found"}`}, true},
		"it is still listed":      {[]string{lists, troubled, `"result":{"sessions":[{"sessionId":"abc"}]}`}, false},
		"it is not listed":        {[]string{lists, troubled, `"result":{"sessions":[{"sessionId":"other"}]}`}, true},
		"the list is not whole":   {[]string{lists, troubled, `"result":{"sessions":[],"nextCursor":"2"}`}, false},
		"the list fails too":      {[]string{lists, troubled, troubled}, false},
		"it can no longer resume": {[]string{forgets}, true},
	} {
		dir := t.TempDir()
		options, _ := json.Marshal(host.Launcher{Command: append([]string{"sh", "-c", scripted, "agent"}, c.answers...)})
		start := &host.Start{Dir: dir, Project: dir, StateDir: dir, Options: options, Session: host.Digest(dir) + " given abc"}
		_, err := open(t.Context(), start, host.Discard())
		failure, _ := errors.AsType[*hostpb.Failure](err)
		if lost := failure.GetKind() == hostpb.Failure_SESSION_LOST; err == nil || lost != c.lost {
			t.Errorf("%s: lost is %t, with %v", name, lost, err)
		}
	}
}
