package bench

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"corpus/internal/testkit"
	"corpus/internal/testkit/agents"
	"corpus/plugins/host"
	"corpus/plugins/host/rpc"
)

const (
	duty     = "Answer each greeting."
	greeting = "Good morrow."
)

// direct is an agent program driven without corpus, beside a seat "a" on the same program.
// It runs in the seat's desk, where it finds the charter, with `corpus mcp` attached.
type direct struct {
	*agents.Org
	b            *testing.B
	name, desk   string
	server       string
	program      *host.Program
	conversation string
	turn         func()
}

func newDirect(b *testing.B, name, fields string) *direct {
	b.Helper()
	o := agents.New(b)
	o.Apply(fmt.Sprintf(`seats: a: {host: %q, duty: %q, reason: "A benchmark.", %s}`, name, duty, fields))
	o.Corpus("ask", "a", greeting)
	const desk = ".agent/workertables/a"
	o.Write(desk+"/GEMINI.md", o.Read(desk+"/AGENTS.md"))
	// opencode installs a library once. With no network it would try at every start.
	settings, _ := filepath.Rel(o.Dir, filepath.Join(o.Home, ".config", "opencode"))
	o.Write(settings+"/node_modules/.keep", "")
	o.Write(settings+"/package-lock.json", `{"packages": {"": {"dependencies": {"@opencode-ai/plugin": "*"}}}}`)
	d := &direct{Org: o, b: b, name: name, desk: filepath.Join(o.Dir, desk), server: filepath.Join(testkit.Bin(b), "corpus")}
	b.Cleanup(d.stop)
	return d
}

func (d *direct) must(err error) {
	if err != nil {
		d.b.Fatal(err)
	}
}

// start starts the program, and resumes its conversation if it has had one.
func (d *direct) start() {
	switch d.name {
	case "claude":
		d.startClaude()
	case "codex":
		d.startCodex()
	case "opencode":
		d.startACP("session/resume", "opencode acp")
	default:
		d.startACP("session/load", "gemini --acp --model gemini-2.5-pro")
	}
}

func (d *direct) stop() {
	if d.program != nil {
		_ = d.program.Close()
	}
}

// launch spares the program the side calls and the second process that corpus spares it.
func (d *direct) launch(command string, args ...string) {
	cmd := d.Command("env", append(strings.Fields(command), args...)...)
	cmd.Dir, cmd.Env = d.desk, append(cmd.Env,
		"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1", "GEMINI_CLI_TRUST_WORKSPACE=true", "GEMINI_CLI_NO_RELAUNCH=1",
		`OPENCODE_CONFIG_CONTENT={"model": "s/m", "agent": {"title": {"disable": true}}, "snapshot": false,
			"provider": {"s": {"npm": "@ai-sdk/openai-compatible", "models": {"m": {}}, "options": {"baseURL": "{env:OPENAI_BASE_URL}"}}}}`)
	var err error
	d.program, err = host.Launch(cmd, host.Discard(), time.Second)
	d.must(err)
}

func (d *direct) startClaude() {
	args := []string{fmt.Sprintf(`--mcp-config={"mcpServers": {"corpus": {"command": %q, "args": ["mcp"]}}}`, d.server)}
	if d.conversation != "" {
		args = append(args, "--resume="+d.conversation)
	}
	d.launch("claude --print --verbose --input-format stream-json --output-format stream-json", args...)
	program, ended := d.program, make(chan string)
	go func() {
		defer close(ended)
		var line struct {
			Type    string
			Session string `json:"session_id"`
		}
		for program.Receive(&line) == nil {
			if line.Type == "result" {
				ended <- line.Session
			}
		}
	}()
	d.turn = func() {
		d.must(program.Send(host.Object{"type": "user", "message": host.Object{"role": "user", "content": greeting}}))
		d.conversation = <-ended
	}
}

var prompt = []host.Object{{"type": "text", "text": greeting}}

func (d *direct) startCodex() {
	d.launch("codex app-server --disable plugins --disable apps --disable shell_snapshot")
	ctx, ended := d.b.Context(), make(chan struct{}, 1)
	conn := rpc.Connect(ctx, d.program, func(method string, _ json.RawMessage, _ bool) host.Object {
		if method == "turn/completed" {
			ended <- struct{}{}
		}
		return nil
	})
	d.must(conn.Do(ctx, "initialize", host.Object{"clientInfo": host.Object{"name": "bench", "version": "1"}}))
	method, params := "thread/start", host.Object{"sandbox": "danger-full-access", "config": host.Object{
		"model_provider":  "s",
		"model_providers": host.Object{"s": host.Object{"name": "s", "base_url": d.Model.URL + "/v1", "wire_api": "responses"}},
		"mcp_servers":     host.Object{"corpus": host.Object{"command": d.server, "args": []string{"mcp"}, "required": true}},
	}}
	if d.conversation != "" {
		method, params["threadId"] = "thread/resume", d.conversation
	}
	opened, err := rpc.Call[struct{ Thread struct{ ID string } }](ctx, conn, method, params)
	d.must(err)
	d.conversation = opened.Thread.ID
	d.turn = func() {
		d.must(conn.Do(ctx, "turn/start", host.Object{"threadId": d.conversation, "input": prompt}))
		<-ended
	}
}

func (d *direct) startACP(resume, command string) {
	d.launch(command)
	ctx := d.b.Context()
	conn := rpc.Connect(ctx, d.program, func(string, json.RawMessage, bool) host.Object { return nil })
	d.must(conn.Do(ctx, "initialize", host.Object{"protocolVersion": 1}))
	method, params := "session/new", host.Object{"cwd": d.desk, "mcpServers": []host.Object{
		{"name": "corpus", "command": d.server, "args": []string{"mcp"}, "env": []string{}},
	}}
	if d.conversation != "" {
		method, params["sessionId"] = resume, d.conversation
	}
	opened, err := rpc.Call[struct{ SessionID string }](ctx, conn, method, params)
	d.must(err)
	if d.conversation == "" {
		d.conversation = opened.SessionID
	}
	d.turn = func() {
		d.must(conn.Do(ctx, "session/prompt", host.Object{"sessionId": d.conversation, "prompt": prompt}))
	}
}
