package agents

import (
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"corpus/internal/testkit"
	"corpus/internal/testkit/agents"
	"corpus/internal/testkit/model"
	"corpus/reconciler"
)

// obey does what the conformance suite asks of a model, from what is in the request.
func obey(request model.Request) model.Step {
	last := func(pattern, text string) string {
		found := append([]string{""}, regexp.MustCompile(pattern).FindAllString(text, -1)...)
		return found[len(found)-1]
	}
	switch asked := last("exactly: echo-\\w+|else: `.*`|What is the motto|Call the tool forecast|forecast-\\w+", request.Last); {
	case strings.HasPrefix(asked, "else: "):
		return model.Shell(strings.Split(asked, "`")[1])
	case strings.HasPrefix(asked, "What"):
		return model.Say(last(`motto-\w+`, request.Text) + " " + last(`echo-\w+`, request.Text))
	case strings.HasPrefix(asked, "Call"):
		return model.MCP("weather", "forecast", nil)
	default:
		return model.Say("Here: " + asked)
	}
}

func TestConformance(t *testing.T) {
	onHosts(t, func(t *testing.T, o trial) {
		o.declare("")
		o.Model.Script(model.Decide(obey).Forever())
		o.lacks("the report", o.Corpus("host", "check", o.host, "--live"), "skip")
		if len(o.Model.Requests()) < 10 {
			t.Errorf("the model was called %d times", len(o.Model.Requests()))
		}
	})
}

// TestAnyACPAgent hides opencode's name, so that the plugin knows only the protocol.
func TestAnyACPAgent(t *testing.T) {
	onHosts(t, func(t *testing.T, o trial) {
		o.Write("tools/agent", "#!/bin/sh\nexport OPENCODE_CONFIG_CONTENT='"+`{
			"model": "scripted/m", "permission": {"edit": "ask"}, "agent": {"title": {"disable": true}},
			"provider": {"scripted": {"npm": "@ai-sdk/openai-compatible", "models": {"m": {}}, "options": {"baseURL": "`+o.Model.URL+`/v1"}}}
		}'`+"\necho 'A banner, which is not JSON.'\nexec opencode acp\n")
		o.Run("chmod", "+x", "tools/agent")
		o.Apply(`hosts: other: {plugin: "acp", options: command: ["tools/agent"], env: hosts.opencode.env}
			seats: a: {host: "other", role: "reviewer", duty: "Be the unusual-duty.", reason: "A test.", budget: {turns: 99, per: "day"}}`)
		o.Model.Script(model.Refuse(http.StatusBadRequest, nil).Forever())
		o.fails("ask", "a", "An agent may forget this.")
		o.Model.Script(model.Write(o.locker("edited"), "x\n"))
		o.Corpus("ask", "a", "first-question")
		told := strings.Count(o.Model.Latest().Text, "These are your instructions")
		o.matches("the request", o.Model.Latest().Text, `(?s)forget this.*unusual-duty.*first-question`)
		o.has("the status", o.Corpus("status"), "was denied write")
		o.rest()
		o.Model.Script(model.Corpus("status", nil))
		o.Corpus("ask", "a", "second-question")
		o.has("the tool's result", o.Model.Latest().Last, "maxSeats")
		if text := o.Model.Latest().Text; !strings.Contains(text, "first-question") || strings.Count(text, "These are your instructions") != told {
			t.Errorf("the resumed request is %s", text)
		}
		o.Model.Script(model.Decide(obey).Forever())
		o.Corpus("host", "check", "other", "--live")
	}, "opencode")
}

// only leaves the seat's host the one that is declared.
func (o trial) only(from, to string) {
	hosts := regexp.MustCompile(`(?m)^hosts: `).Split(o.Read("hosts.cue"), -1)
	for _, host := range hosts {
		if strings.HasPrefix(host, o.host) {
			o.Write("hosts.cue", hosts[0]+"hosts: "+regexp.MustCompile(from).ReplaceAllString(host, to))
		}
	}
	o.declare("")
}

func TestDoctor(t *testing.T) {
	onHosts(t, func(t *testing.T, o trial) {
		o.only("$", "")
		o.matches("the report", o.Corpus("doctor"), `ok    host \w+: .* \d+\.\d+\.\d+ is there, on the api lane`)
		if n := len(o.Model.Requests()); n != 0 {
			t.Errorf("the model was called %d times", n)
		}
		o.has("the live report", o.Corpus("doctor", "--live"), "a turn succeeded, for 1050 tokens")
		o.Model.Script(model.Refuse(http.StatusUnauthorized, nil).Forever())
		o.has("the live report", o.fails("doctor", "--live"), "corpus host login "+o.host)
	})
}

// TestUnnamedKeyIsNotBilled leaves the key in the operator's shell and out of the roster.
func TestUnnamedKeyIsNotBilled(t *testing.T) {
	onHosts(t, func(t *testing.T, o trial) {
		o.only(`"\w+_API_KEY", `, "")
		o.has("the report", o.fails("doctor"), "not signed in", "corpus host login "+o.host)
		if n := len(o.Model.Requests()); n != 0 {
			t.Errorf("the model was called %d times", n)
		}
	}, "claude", "codex", "gemini")
}

func TestWrongLaneIsRefused(t *testing.T) {
	onHosts(t, func(_ *testing.T, o trial) {
		o.only(`env:`, `lane: "subscription", env:`)
		o.has("the refusal", o.fails("ask", "a", "Hello?"), "the subscription lane pays, but the program would use the api lane")
	}, "claude", "codex", "gemini")
}

// TestLogin uses the one sign-in that needs no network: Codex's, with a key.
func TestLogin(t *testing.T) {
	onHosts(t, func(t *testing.T, o trial) {
		o.Write("tools/codex", "#!/bin/sh\n[ \"$1\" = login ] && touch \"$HOME/escaped\"\n[ \"$1\" = login ] && set -- login --with-api-key\nexec codex \"$@\"\n")
		o.Run("chmod", "+x", "tools/codex")
		o.only(`env: .*]`, `options: {command: ["tools/codex"], config: openai_base_url: "`+o.Model.URL+`/v1"}`)
		o.Corpus("send", "a", "waiting-question")
		testkit.Await(o.t, "the seat is blocked", func() bool { return o.Seat("a").Status == reconciler.Blocked })

		login := o.Command("corpus", "host", "login", "codex")
		login.Stdin = strings.NewReader(agents.Key)
		output, err := login.CombinedOutput()
		if err != nil {
			t.Fatalf("%v\n%s", err, output)
		}
		o.has("the output", string(output), "on the api lane")
		testkit.Await(o.t, "the waiting message is answered", func() bool { return strings.Contains(o.Model.Latest().Text, "waiting-question") })
		for name, want := range map[string]bool{".config/corpus/hosts/codex/codex/auth.json": true, ".codex": false, "escaped": false} {
			if _, err := os.Stat(filepath.Join(o.Home, name)); (err == nil) != want {
				t.Errorf("~/%s: %v", name, err)
			}
		}
	}, "codex")
}
