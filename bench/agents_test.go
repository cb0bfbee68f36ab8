package bench

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"corpus/internal/testkit"
	"corpus/internal/testkit/agents"
	"corpus/plugins/host"
	"corpus/plugins/host/rpc"
)

// BenchmarkAgentTurn times a turn of each real program through `corpus ask`, and with the
// program driven directly, in alternation. The model answers at once. A warm turn finds
// the program running; a cold one starts it, under corpus with its MCP server and history.
func BenchmarkAgentTurn(b *testing.B) {
	for _, name := range []string{"claude", "codex", "opencode", "gemini"} {
		compare := func(b *testing.B, rounds int, o *agents.Org, rest, direct func()) {
			b.Helper()
			var alone []time.Duration
			report(b, median(rounds, func() time.Duration {
				defer rest()
				alone = append(alone, timed(direct))
				return run(b, o.Command("corpus", "ask", "a", "Hello.")) - alone[len(alone)-1]
			}), "added-ms")
			slices.Sort(alone)
			report(b, float64(alone[rounds/2])/float64(time.Millisecond), "direct-ms")
		}
		seat := func(b *testing.B, fields string) *agents.Org {
			b.Helper()
			o := agents.New(b)
			o.Apply(fmt.Sprintf(`seats: a: {host: %q, duty: "Answer.", reason: "A benchmark.", %s}`, name, fields))
			o.Corpus("ask", "a", "Warm up.")
			return o
		}
		b.Run(name+"/warm", func(b *testing.B) {
			o := seat(b, `residency: "resident", tier: "T4"`)
			d := startDirectly(b, o, name)
			d.turn()
			compare(b, 21, o, func() {}, d.turn)
		})
		b.Run(name+"/cold", func(b *testing.B) {
			o := seat(b, "")
			var d *directly
			rest := func() {
				_ = d.Close()
				testkit.Eventually(func() bool { return o.Seat("a").Run == "" })
			}
			d = startDirectly(b, o, name)
			d.turn()
			rest()
			compare(b, 7, o, rest, func() {
				d = startDirectly(b, o, name)
				d.turn()
			})
		})
	}
}

// directly is an agent program driven without corpus, with the least that it needs.
type directly struct {
	*host.Program
	turn func()
}

func startDirectly(b *testing.B, o *agents.Org, name string) *directly {
	b.Helper()
	must := func(err error) {
		if err != nil {
			b.Fatal(err)
		}
	}
	cmd := o.Command("env", append([]string{
		"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1", "GEMINI_CLI_TRUST_WORKSPACE=true", "GEMINI_CLI_NO_RELAUNCH=1",
		`OPENCODE_CONFIG_CONTENT={"model": "s/m", "agent": {"title": {"disable": true}}, "snapshot": false,
			"provider": {"s": {"npm": "@ai-sdk/openai-compatible", "models": {"m": {}}, "options": {"baseURL": "{env:OPENAI_BASE_URL}"}}}}`,
	}, strings.Fields(map[string]string{
		"claude":   "claude --print --verbose --input-format stream-json --output-format stream-json",
		"codex":    "codex app-server --disable plugins --disable apps",
		"opencode": "opencode acp",
		"gemini":   "gemini --acp --model gemini-2.5-pro",
	}[name])...)...)
	program, err := host.Launch(cmd, host.Discard(), 0)
	must(err)
	b.Cleanup(func() { _ = program.Close() })
	var turn func() error
	switch name {
	case "claude":
		turn = claudeTurns(program)
	case "codex":
		turn, err = codexTurns(b.Context(), program, o)
	default:
		turn, err = acpTurns(b.Context(), program, o)
	}
	must(err)
	return &directly{program, func() {
		before := len(o.Model.Requests())
		if must(turn()); len(o.Model.Requests()) != before+1 {
			b.Fatal("the turn did not call the model once")
		}
	}}
}

func claudeTurns(program *host.Program) func() error {
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		for line := (struct{ Type string }{}); program.Receive(&line) == nil; {
			if line.Type == "result" {
				ended <- struct{}{}
			}
		}
	}()
	return func() error {
		defer func() { <-ended }()
		return program.Send(host.Object{"type": "user", "message": host.Object{"role": "user", "content": "Hello."}})
	}
}

var hello = []host.Object{{"type": "text", "text": "Hello."}}

func codexTurns(ctx context.Context, program *host.Program, o *agents.Org) (func() error, error) {
	ended := make(chan struct{}, 1)
	conn := rpc.Connect(ctx, program, func(method string, _ json.RawMessage, _ bool) host.Object {
		if method == "turn/completed" {
			ended <- struct{}{}
		}
		return nil
	})
	greeted := conn.Do(ctx, "initialize", host.Object{"clientInfo": host.Object{"name": "bench", "version": "1"}})
	provider := host.Object{"name": "s", "base_url": o.Model.URL + "/v1", "wire_api": "responses"}
	opened, err := rpc.Call[struct{ Thread struct{ ID string } }](ctx, conn, "thread/start", host.Object{
		"sandbox": "danger-full-access", "config": host.Object{"model_provider": "s", "model_providers": host.Object{"s": provider}},
	})
	return func() error {
		err := conn.Do(ctx, "turn/start", host.Object{"threadId": opened.Thread.ID, "input": hello})
		if err == nil {
			<-ended
		}
		return err
	}, errors.Join(greeted, err)
}

func acpTurns(ctx context.Context, program *host.Program, o *agents.Org) (func() error, error) {
	conn := rpc.Connect(ctx, program, func(string, json.RawMessage, bool) host.Object { return nil })
	greeted := conn.Do(ctx, "initialize", host.Object{"protocolVersion": 1})
	opened, err := rpc.Call[struct{ SessionID string }](ctx, conn, "session/new", host.Object{"cwd": o.Dir, "mcpServers": []string{}})
	return func() error {
		return conn.Do(ctx, "session/prompt", host.Object{"sessionId": opened.SessionID, "prompt": hello})
	}, errors.Join(greeted, err)
}
