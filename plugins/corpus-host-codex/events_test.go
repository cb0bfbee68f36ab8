package main

import (
	"slices"
	"strings"
	"testing"
	"testing/synctest"

	"corpus/plugins/host"
	"corpus/plugins/hosttest"
)

func TestASubagentThatStartsAfterTheTurnIsInterrupted(t *testing.T) {
	e := newEvents(hosttest.Output(t), host.NewPermit(nil))
	var interrupted []string
	e.interrupt = func(thread, turn string) { interrupted = append(interrupted, thread+"/"+turn) }
	e.opened("holder", "holder", "model")
	synctest.Test(t, func(*testing.T) {
		e.handle("turn/started", []byte(`{"threadId":"holder","turn":{"id":"1"}}`), false)
		e.handle("turn/started", []byte(`{"threadId":"early","turn":{"id":"2"}}`), false)
		e.handle("turn/completed", []byte(`{"threadId":"holder","turn":{"status":"completed"}}`), false)
		e.handle("turn/started", []byte(`{"threadId":"late","turn":{"id":"3"}}`), false)
		synctest.Wait()
	})
	if !slices.Equal(interrupted, []string{"late/3"}) {
		t.Errorf("it interrupted %q, want only late/3", interrupted)
	}
}

// Each line is a method and its parameters. A seat with no tool is allowed nothing.
func FuzzEvents(f *testing.F) {
	f.Add(`turn/started {"threadId":"t","turn":{"id":"1"}}
item/started {"threadId":"t","item":{"id":"i","type":"commandExecution","command":"ls"}}
item/commandExecution/requestApproval {"threadId":"t","command":"/bin/sh -c ls"}
item/fileChange/requestApproval {"threadId":"other","itemId":"i"}
item/agentMessage/delta {"threadId":"t","itemId":"m","delta":"Hi"}
item/completed {"threadId":"t","item":{"id":"m","type":"agentMessage","text":"Hi"}}
thread/tokenUsage/updated {"threadId":"t","tokenUsage":{"total":{"inputTokens":9},"last":{"inputTokens":9}}}
account/rateLimits/updated {"rateLimits":{"primary":{"usedPercent":90,"resetsAt":1}}}
error {"threadId":"t","error":{"message":"429"},"willRetry":true}
turn/completed {"threadId":"t","turn":{"status":"failed","error":{"message":"no"}}}`)
	f.Fuzz(func(t *testing.T, lines string) {
		e := newEvents(hosttest.Output(t), host.NewPermit(nil))
		e.identify, e.interrupt = func(string) {}, func(string, string) {}
		e.opened("t", "t", "model")
		for line := range strings.Lines(lines) {
			method, raw, _ := strings.Cut(line, " ")
			if answer := e.handle(method, []byte(raw), strings.Contains(method, "request")); answer["decision"] == "accept" {
				t.Errorf("it accepted %s", line)
			}
		}
	})
}
