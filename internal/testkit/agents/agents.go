// Package agents runs the real agent programs under corpus, against a scripted model
// API, with a dummy key and no network but loopback.
//
// `make test-hosts` installs the programs and runs the tests in e2e/agents. To run
// some of them:
//
//	make test-hosts RUN=TestGreeting
//
// A test reads like this. It is skipped where the programs are not installed.
//
//	func TestGreeting(t *testing.T) {
//		o := agents.New(t) // It has the hosts claude, codex, opencode and gemini.
//		o.Apply(`seats: a: {host: "claude", duty: "Greet.", reason: "A test."}`)
//		o.Model.Seat("a", model.Shell("echo hi > scratch/hi"), model.Corpus("status", nil), model.Say("Hello."))
//		if answer := o.Corpus("ask", "a", "Greet me."); !strings.Contains(answer, "Hello.") {
//			t.Errorf("the answer is %q, to a request with %s", answer, o.Model.Latest().Text)
//		}
//	}
package agents

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"corpus/internal/testkit"
	"corpus/internal/testkit/model"
)

// Variable names the folder that holds the programs. Those on PATH are never used,
// since they may be signed in.
const Variable = "CORPUS_TEST_AGENTS"

// Main is [testkit.Main] for a package whose tests use the programs.
func Main(m *testing.M) {
	if os.Getenv(Variable) != "" {
		if err := leaveNetwork(); err != nil {
			fmt.Fprintln(os.Stderr, "cannot cut the tests off from the network:", err)
			os.Exit(1)
		}
	}
	testkit.Main(m)
}

// Org is an organisation whose hosts reach only a scripted model.
type Org struct {
	*testkit.Org
	Model *model.API
}

// hosts declares each program as a host.
const hosts = `package roster

hosts: claude: {plugin: "claude", env: ["ANTHROPIC_API_KEY", "ANTHROPIC_BASE_URL"]}
hosts: codex: {plugin: "codex", env: ["OPENAI_API_KEY", "OPENAI_BASE_URL"]}
hosts: gemini: {
	plugin: "acp"
	options: command: ["gemini", "--acp"]
	env: ["GEMINI_API_KEY", "GOOGLE_GEMINI_BASE_URL"]
	tiers: {T1: "gemini-2.5-pro", T2: T1, T3: T1, T4: T1}
}
hosts: opencode: {
	plugin: "acp"
	family: "scripted"
	env: ["OPENAI_API_KEY", "OPENAI_BASE_URL", "OPENCODE_DISABLE_MODELS_FETCH", "OPENCODE_DISABLE_DEFAULT_PLUGINS", "npm_config_offline"]
	options: command: ["opencode", "acp"]
	options: config: {
		model: "scripted/large"
		enabled_providers: ["scripted"]
		provider: scripted: {
			npm: "@ai-sdk/openai-compatible"
			options: {baseURL: "{env:OPENAI_BASE_URL}", apiKey: "{env:OPENAI_API_KEY}"}
			models: [string]: {cost: {input: 1, output: 2}, limit: {context: 200000, output: 8000}}
			models: {large: {}, small: variants: {low: reasoningEffort: "low", high: reasoningEffort: "high"}}
		}
	}
}
`

// Key is the dummy key that every program is given.
const Key = "dummy-key-5150"

// New returns an organisation whose hosts.cue declares the hosts, or skips the test.
func New(tb testing.TB) *Org {
	tb.Helper()
	programs := os.Getenv(Variable)
	if programs == "" {
		tb.Skip("it needs the agent programs: run `make test-hosts`")
	}
	o := &Org{Org: testkit.New(tb), Model: model.Serve(tb)}
	o.Env = append(o.Env,
		"PATH="+strings.Join([]string{testkit.Bin(tb), programs, os.Getenv("PATH")}, string(filepath.ListSeparator)),
		"ANTHROPIC_API_KEY="+Key, "ANTHROPIC_BASE_URL="+o.Model.URL,
		"OPENAI_API_KEY="+Key, "OPENAI_BASE_URL="+o.Model.URL+"/v1",
		"GEMINI_API_KEY="+Key, "GOOGLE_GEMINI_BASE_URL="+o.Model.URL,
		"OPENCODE_DISABLE_MODELS_FETCH=1", "OPENCODE_DISABLE_DEFAULT_PLUGINS=1", "npm_config_offline=true",
	)
	o.Write("hosts.cue", hosts)
	tb.Cleanup(func() {
		if tb.Failed() {
			o.showLogs(tb)
		}
	})
	return o
}

// Apply makes the given declarations, beside the hosts, the roster in force.
func (o *Org) Apply(declarations string) {
	o.Write("roster.cue", "package roster\n\norg: name: \"test\"\n"+declarations+"\n")
	o.Corpus("apply", "--yes")
}

func (o *Org) showLogs(tb testing.TB) {
	tb.Helper()
	for _, seat := range o.Status().Seats {
		logs, _ := o.Command("corpus", "logs", seat.Name).CombinedOutput()
		tb.Logf("the transcript of %s:\n%s", seat.Name, logs)
	}
}
