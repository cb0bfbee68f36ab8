package main

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"regexp"
	"strings"
	"sync"
	"time"

	"corpus/plugins/host"
)

// feed follows opencode's server's events. Over ACP the program gives only its last call's
// tokens, no status for a failure, and nothing of a subagent, whose questions then hang.
type feed struct {
	run
	server       server
	conversation string

	mu       sync.Mutex
	messages map[string]message
	// told holds the parts that have been reported in this turn, since one may come again.
	told    map[string]bool
	busy    bool
	refusal error
	// idle is closed when the holder's turn is over and all its events have come.
	idle     chan struct{}
	hopeless chan error
}

func (f *feed) follow(ctx context.Context, o *opencode, conversation string) error {
	f.run, f.server, f.conversation = o.run, o.server, conversation
	f.beginTurn()
	ctx = context.WithoutCancel(ctx) // The program's end ends it.
	body, err := f.server.open(ctx, "/event", nil)
	if err != nil {
		return err
	}
	go func() {
		defer body.Close()
		for lines := bufio.NewReader(body); ; {
			line, err := lines.ReadBytes('\n')
			if err != nil {
				f.out.Exited(fmt.Errorf("opencode's server has stopped reporting: %w", err))
				return
			}
			if data, ok := bytes.CutPrefix(line, []byte("data:")); ok {
				var e event
				_ = json.Unmarshal(data, &e) // A field of an unexpected type is skipped.
				f.take(ctx, e)
			}
		}
	}()
	return nil
}

func (f *feed) beginTurn() <-chan error {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.messages, f.told, f.busy, f.refusal = map[string]message{}, map[string]bool{}, false, nil
	f.idle, f.hopeless = make(chan struct{}), make(chan error, 1)
	return f.hopeless
}

// lag is the most that the feed is waited for, after ACP has said that a turn is over.
const lag = 2 * time.Second

func (f *feed) endTurn(failure error) error {
	select {
	case <-f.idle:
	case <-time.After(lag):
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	if failure == nil {
		return nil
	}
	return cmp.Or(f.refusal, failure)
}

func (f *feed) take(ctx context.Context, e event) {
	f.mu.Lock()
	defer f.mu.Unlock()
	p := e.Properties
	holders := p.SessionID == f.conversation
	switch e.Type {
	case "message.updated":
		f.messages[p.Info.ID] = p.Info
	case "message.part.updated":
		f.takePart(p.Part, holders)
	case "permission.asked":
		if !holders {
			f.answer(ctx, p.ID, p.Permission, p.Patterns)
		}
	case "session.error":
		if p.Error.Name == "ProviderAuthError" {
			p.Error.Data.StatusCode = http.StatusUnauthorized
		}
		f.refusal = cmp.Or(host.Refused(p.Error.Data.StatusCode, p.Error.Data.Message, 0), f.refusal)
	case "session.status":
		if p.Status.Type == "retry" {
			f.retrying(p.Status.Attempt, p.Status.Message, time.Until(time.UnixMilli(p.Status.Next)))
		}
		f.busy = f.busy || holders && p.Status.Type == "busy"
		if holders && f.busy && p.Status.Type == "idle" && f.first("idle") {
			close(f.idle)
		}
	}
}

// first reports whether this is the first time in the turn that it is given the key.
func (f *feed) first(key string) bool {
	told := f.told[key]
	f.told[key] = true
	return !told
}

func (f *feed) takePart(p part, holders bool) {
	m, out := f.messages[p.MessageID], f.out
	if !holders {
		out = out.Agent(cmp.Or(m.Agent, "subagent"))
	}
	switch t := p.Tokens; {
	case p.Type == "step-finish" && f.first(p.ID):
		spent := host.Tokens{Input: t.Input, Output: t.Output + t.Reasoning, CacheRead: t.Cache.Read, CacheWrite: t.Cache.Write}.Usage(m.ProviderID + "/" + m.ModelID)
		if p.Cost > 0 { // It says zero where it knows no price.
			spent.Usd = &p.Cost
		}
		out.Usage(spent)
	case holders || m.Role != "assistant": // ACP tells the rest of the holder's.
	case p.Type == "text" && p.Time.End != 0 && f.first(p.ID):
		out.Text(p.Text)
	case p.Type == "tool" && p.State.Status != "pending":
		if f.first(p.ID) {
			out.ToolCall(p.CallID, p.Tool, string(p.State.Input))
		}
		if p.State.Status != "running" && f.first(p.ID+" result") {
			out.ToolResult(p.CallID, p.State.Output+p.State.Error, p.State.Status == "error")
		}
	}
}

// answer decides a subagent's request for permission.
func (f *feed) answer(ctx context.Context, id, permission string, patterns []string) {
	reply := host.Object{"reply": "once"}
	if !f.permit.Allows(permission, opencodeTools.Of(permission)) {
		f.out.Agent("subagent").Denied(permission, strings.Join(patterns, " "))
		reply = host.Object{"reply": "reject", "message": host.Refusal}
	}
	go func() {
		body, err := f.server.open(ctx, "/permission/"+id+"/reply", reply)
		if err != nil {
			f.out.Log(err.Error() + "\n")
			return
		}
		_ = body.Close()
	}()
}

// retrying gives a turn up when it is rate limited again, or for long. The event has no status.
func (f *feed) retrying(attempt int, why string, wait time.Duration) {
	f.out.Log(why + "; trying again\n")
	if wait < 10*time.Second {
		wait = 0 // It may be the program's own back-off, which says nothing of the reset.
	}
	if limited := regexp.MustCompile(`(?i)rate.?limit|too many requests|usage limit|quota`); limited.MatchString(why) && (attempt > 1 || wait > 0) {
		host.Offer(f.hopeless, host.Refused(http.StatusTooManyRequests, why, wait))
	}
}
