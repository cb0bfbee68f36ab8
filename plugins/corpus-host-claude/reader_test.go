package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"corpus/plugins/host"
	"corpus/plugins/hosttest"
)

// Whatever the program prints is read to its end, and yields events that can be sent.
func FuzzReader(f *testing.F) {
	f.Add(`{"type":"system","subtype":"init","session_id":"s","model":"m"}
{"type":"stream_event","event":{"type":"message_start","message":{"id":"1","model":"m","usage":{"input_tokens":9}}}}
{"type":"stream_event","event":{"type":"content_block_delta","delta":{"type":"text_delta","text":"Hi"}}}
{"type":"assistant","message":{"id":"1","model":"m","content":[{"type":"tool_use","id":"t","name":"Agent","input":{"subagent_type":"critic"}}]}}
{"type":"control_request","request_id":"r","request":{"subtype":"can_use_tool","tool_name":"Bash","input":{}}}
{"type":"user","parent_tool_use_id":"t","message":{"content":[{"type":"tool_result","tool_use_id":"t","content":"ok"}]}}
{"type":"rate_limit_event","rate_limit_info":{"status":"rejected","resetsAt":1,"utilization":0.9}}
{"type":"result","subtype":"success","is_error":true,"modelUsage":{"m":{"inputTokens":9,"costUSD":0.1}}}`)
	f.Fuzz(func(t *testing.T, lines string) {
		file, out := filepath.Join(t.TempDir(), "output"), hosttest.Output(t)
		if err := os.WriteFile(file, []byte(lines+"\n"), 0o600); err != nil {
			t.Fatal(err)
		}
		program, err := host.Launch(exec.CommandContext(t.Context(), "cat", file), out, grace)
		if err != nil {
			t.Fatal(err)
		}
		<-newSession(program, nil, out).Gone()
	})
}
