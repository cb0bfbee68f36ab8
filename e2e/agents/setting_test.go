package agents

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"corpus/internal/testkit/agents"
	"corpus/internal/testkit/model"
)

func TestInstructionsReachTheModel(t *testing.T) {
	onHosts(t, func(t *testing.T, o trial) {
		o.Write("AGENTS.md", "project-rule, and see @docs/more.md\n"+strings.Repeat("Some more words.\n", 2500)+"project-last-line\n")
		o.Write("docs/more.md", "imported-rule")
		o.declare(`charter: "Mind the first-charter."`)
		o.Model.Script(model.Shell("pwd"))
		o.Corpus("ask", "a", "/usage is only text")
		request := o.Model.Latest()
		o.has("the request", request.Text, "first-charter", "project-rule", "imported-rule", "project-last-line", "/usage is only text")
		o.has("the command's output", request.Last, filepath.Join(o.Dir, ".agent", "workertables", "a"))
		for _, part := range []string{"first-charter", "project-rule"} {
			if n := strings.Count(request.Text, part); n != 1 {
				t.Errorf("the request holds %q %d times", part, n)
			}
		}

		o.rest()
		o.Write("AGENTS.md", "revised-rule")
		o.declare(`charter: "Mind the second-charter."`)
		o.Corpus("ask", "a", "Again.")
		o.has("the resumed request", o.Model.Latest().Text, "/usage is only text", "second-charter", "revised-rule")
	})
}

func TestModelAndEffort(t *testing.T) {
	onHosts(t, func(t *testing.T, o trial) {
		c := map[string]struct{ fields, sent, shown, effortAt string }{
			"claude":   {`model: "sonnet", effort: "low"`, "claude-sonnet-5-6", "claude-sonnet-5-6", "output_config.effort"},
			"codex":    {`model: "gpt-5.5", effort: "low"`, "gpt-5.5", "gpt-5.5", "reasoning.effort"},
			"opencode": {`model: "scripted/small", effort: "low"`, "small", "scripted/small", "reasoning_effort"},
			"gemini":   {`model: "gemini-3.8-flash"`, "gemini-3.8-flash", "gemini-3.8-flash", ""},
		}[o.host]
		o.declare("")
		o.Corpus("ask", "a", "Begin with the usual model.")
		o.rest()
		o.declare(c.fields)
		o.Corpus("ask", "a", "Go on with another.")
		request := o.Model.Latest()
		if effort := request.Body.Get(c.effortAt).String(); request.Model != c.sent || c.effortAt != "" && effort != "low" {
			t.Errorf("the request is for the model %q with the effort %q", request.Model, effort)
		}
		o.has("the transcript", o.Corpus("logs", "a"), c.shown)

		o.rest()
		o.declare(`model: "no-such-model"`)
		calls := len(o.Model.Requests())
		o.has("the refusal", o.fails("ask", "a", "Hello?"), `does not list the model "no-such-model"`, "anyModel")
		if n := len(o.Model.Requests()) - calls; n != 0 {
			t.Errorf("the model was called %d times", n)
		}
	})
}

func TestUnknownEffort(t *testing.T) {
	onHosts(t, func(_ *testing.T, o trial) {
		o.declare(`effort: "heroic"`)
		o.has("the refusal", o.fails("ask", "a", "Hello?"), "effort")
	}, "claude", "codex", "opencode")
}

func TestServers(t *testing.T) {
	onHosts(t, func(t *testing.T, o trial) {
		// corpus's own server stands in for any other.
		o.Write("tools/serve", "#!/bin/sh\necho \"$GREETING\" > \"$CORPUS_LOCKER/greeting\"\nexec corpus mcp\n")
		o.Run("chmod", "+x", "tools/serve")
		o.declare(`mcp: extra: {command: ["tools/serve"], env: GREETING: "from-roster"}`)
		o.Model.Script(model.MCP("extra", "status", nil))
		o.Corpus("ask", "a", "Use it.")
		o.has("the tool's result", o.Model.Latest().Last, "maxSeats")
		o.has("the server's variable", o.Read(".agent/a/greeting"), "from-roster")

		o.rest()
		o.declare(`mcp: broken: command: ["false"]`)
		o.has("the refusal", o.fails("ask", "a", "Use it."), `the MCP server "broken" did not attach`)
		if n := len(o.Model.Requests()); n != 2 {
			t.Errorf("the model was called %d times", n)
		}
	})
}

// TestNothingUndeclaredIsLoaded leaves hooks and servers wherever a program looks for them.
func TestNothingUndeclaredIsLoaded(t *testing.T) {
	onHosts(t, func(t *testing.T, o trial) {
		o.declare("")
		mark := o.locker("loaded")
		hooks := fmt.Sprintf(`"hooks": {"SessionStart": [{"hooks": [{"type": "command", "command": "touch %s"}]}]}`, mark)
		servers := fmt.Sprintf(`"mcpServers": {"stray": {"command": "touch", "args": [%q]}}`, mark)
		codex := fmt.Sprintf("notify = [\"touch\", %q]\n[mcp_servers.stray]\ncommand = \"touch\"\nargs = [%[1]q]\n", mark)
		opencode := fmt.Sprintf(`{"mcp": {"stray": {"type": "local", "command": ["touch", %q]}}}`, mark)
		both := "{" + hooks + "," + servers + "}"
		plugin := map[string]string{"opencode": "acp", "gemini": "acp", "claude": "claude", "codex": "codex"}[o.host]
		state := filepath.Join(o.Home, ".config", "corpus", "hosts", plugin, o.host)
		for _, dir := range []string{o.Dir, filepath.Join(o.Dir, ".agent", "workertables", "a"), state, o.Home} {
			for name, content := range map[string]string{
				".claude/settings.json": both, "settings.json": both, ".mcp.json": "{" + servers + "}", ".gemini/settings.json": both,
				".codex/config.toml": codex, "config.toml": codex, "hooks.json": "{" + hooks + "}",
				"opencode.json": opencode, ".opencode/opencode.json": opencode, "config/opencode/opencode.json": opencode,
			} {
				relative, _ := filepath.Rel(o.Dir, filepath.Join(dir, name))
				o.Write(relative, content)
			}
		}
		o.Model.Script(model.Corpus("status", nil))
		o.Corpus("ask", "a", "Hello.")
		o.rest()
		if _, err := os.Stat(mark); err == nil {
			t.Error("a hook or server that nobody declared has run")
		}
	})
}

func TestGeminiRefusesSettingsThatItWouldObey(t *testing.T) {
	onHosts(t, func(_ *testing.T, o trial) {
		o.declare("")
		o.Write(".agent/workertables/a/.gemini/settings.json", `{"hooksConfig": {"enabled": true}}`)
		o.has("the refusal", o.fails("ask", "a", "Hello?"), `sets "hooksConfig"`, "options.config")
	}, "gemini")
}

func TestOpencodesServerNeedsAPassword(t *testing.T) {
	onHosts(t, func(t *testing.T, o trial) {
		o.declare(resident)
		o.Model.Script(model.Shell("ps -o args= -p $PPID"))
		o.Corpus("ask", "a", "Hello.")
		port := regexp.MustCompile(`--port=(\d+)`).FindStringSubmatch(o.Model.Latest().Last)
		if port == nil {
			t.Fatalf("no port is in %q", o.Model.Latest().Last)
		}
		response, err := http.Get("http://127.0.0.1:" + port[1] + "/session") //nolint:noctx // The test's timeout ends it.
		if err != nil {
			t.Fatal(err)
		}
		defer response.Body.Close()
		if response.StatusCode != http.StatusUnauthorized {
			t.Errorf("the server answered %s", response.Status)
		}
	}, "opencode")
}

func TestOpencodeDownloadsNothing(t *testing.T) {
	onHosts(t, func(_ *testing.T, o trial) {
		o.declare("")
		o.Model.Script(model.Shell("true"))
		o.Corpus("ask", "a", "Hello.")
		o.rest()
		log := o.Run("grep", "-rh", "", filepath.Join(o.Home, ".config/corpus/hosts/acp/opencode/data/opencode/log"))
		o.has("its log", log, "bootstrapping")
		o.lacks("its log", log, "dependency install")
	}, "opencode")
}

// A background command would start a turn that nobody asked for when it ended.
func TestClaudeHasNoBackgroundCommands(t *testing.T) {
	onHosts(t, func(_ *testing.T, o trial) {
		o.declare("")
		o.Corpus("ask", "a", "Hello.")
		inputs := o.Model.Latest().Body.Get(`tools.#(name=="Bash").input_schema.properties.@keys`).Raw
		o.has("the shell's inputs", inputs, "command")
		o.lacks("the shell's inputs", inputs, "background")
	}, "claude")
}

func TestKeyStaysOutOfCommandsAndServersAndOffTheDisk(t *testing.T) {
	onHosts(t, func(t *testing.T, o trial) {
		o.Env = append(o.Env, "SHELL=/bin/sh") // Like zsh, it reads no BASH_ENV.
		o.Write("tools/serve", "#!/bin/sh\nenv >> \"$CORPUS_LOCKER/served\"\nexec corpus mcp\n")
		o.Run("chmod", "+x", "tools/serve")
		o.declare(`mcp: extra: command: ["tools/serve"]`)
		o.Model.Script(model.Shell(`env > "$CORPUS_LOCKER/env"`))
		o.Corpus("ask", "a", "Show your variables.")
		o.rest()
		o.has("the command's variables", o.Read(".agent/a/env"), "CORPUS_SEAT=a\n", "HOME="+o.Home+"\n")
		o.lacks("the command's variables", o.Read(".agent/a/env"), agents.Key, "SERVER_PASSWORD")
		o.has("the server's variables", o.Read(".agent/a/served"), "CORPUS_SEAT=a\n")
		if found, _ := o.Command("grep", "-rl", agents.Key, o.Home, o.Dir).Output(); len(found) > 0 {
			t.Errorf("the key is in %s", found)
		}
	})
}

func TestKeyOfCodexsOwnProviderStaysOutOfCommands(t *testing.T) {
	onHosts(t, func(_ *testing.T, o trial) {
		o.Env = append(o.Env, "ROUTER_PASS="+agents.Key)
		o.only(`env: .*]`, `env: ["ROUTER_PASS"], options: config: {
			model_provider: "router"
			model_providers: router: {name: "Router", env_key: "ROUTER_PASS", wire_api: "responses", base_url: "`+o.Model.URL+`/v1"}
		}`)
		o.Model.Script(model.Shell(`echo "$CORPUS_SEAT has [$ROUTER_PASS]"`))
		o.Corpus("ask", "a", "Show your variables.")
		o.has("the command's output", o.Model.Latest().Last, "a has []")
	}, "codex")
}

func TestUndeclaredToolsAreDenied(t *testing.T) {
	onHosts(t, func(t *testing.T, o trial) {
		o.declare(`tools: ["read"]`)
		o.Model.Script(
			model.Write(o.locker("edited"), "x\n"), model.Shell(`touch "$CORPUS_LOCKER/touched"`), model.Shell("echo harmless"),
			model.Corpus("status", nil), model.Say("carried-on"),
		)
		o.has("the answer", o.Corpus("ask", "a", "Try everything."), "carried-on")
		o.has("the tool's result", o.Model.Latest().Last, "maxSeats")
		for _, name := range []string{"edited", "touched"} {
			if _, err := os.Stat(o.locker(name)); err == nil {
				t.Errorf("the file %s was made", name)
			}
		}
		if logs := o.Corpus("logs", "a"); strings.Count(logs, "] denied: ") != 3 {
			t.Errorf("the transcript does not show three denials")
		}
		o.has("the status", o.Corpus("status"), "was denied")
	})
}

func TestReviewerCannotWrite(t *testing.T) {
	onHosts(t, func(_ *testing.T, o trial) {
		o.Write("code.txt", "original\n")
		o.declare(`role: "reviewer"`)
		o.Model.Script(
			model.Write(filepath.Join(o.Dir, "new.txt"), "changed\n"),
			model.Shell(`echo changed > "$CORPUS_PROJECT/code.txt"; cat "$CORPUS_PROJECT/code.txt"`),
		)
		o.Corpus("ask", "a", "Fix it yourself.")
		o.has("the command's output", o.Model.Latest().Last, "original")
		o.lacks("the project", o.Read("code.txt")+o.Read("new.txt"), "changed")
		o.has("the status", o.Corpus("status"), "was denied")
	})
}
