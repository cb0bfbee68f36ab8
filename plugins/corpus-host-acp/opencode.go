package main

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"net"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"corpus/plugins/host"
	"corpus/plugins/hostpb"
)

func opencodeVariant() *hostpb.Variant {
	return &hostpb.Variant{
		Option: "command", Words: []string{"opencode", "opencode-ai"},
		Capabilities: &host.Capabilities{
			Model: true, Resume: true, Mcp: true, Tools: true, Tokens: true, Cost: true, LiveUsage: true,
			Subagents: true, Skills: true, Effort: true, Login: true,
		},
	}
}

// opencodeTools lists the names of its permissions, and of the tools that need one of another name.
var opencodeTools = host.Kinds{
	host.Read:  {"read", "grep", "glob", "list", "lsp"},
	host.Edit:  {"edit", "write", "apply_patch"},
	host.Shell: {"bash"},
	host.Web:   {"webfetch", "websearch", "codesearch"},
}

// opencode is the program of that name.
type opencode struct {
	plain
	server
	feed feed
}

func (o *opencode) home() map[string]string {
	home := map[string]string{}
	for _, kind := range []string{"data", "state", "cache", "config"} {
		home["XDG_"+strings.ToUpper(kind)+"_HOME"] = filepath.Join(o.start.GetStateDir(), kind)
	}
	return home
}

func (o *opencode) login() *hostpb.Command {
	argv := slices.DeleteFunc(slices.Clone(o.options.Command), func(word string) bool { return word == "acp" })
	return &hostpb.Command{Argv: append(argv, "auth", "login"), Env: o.home()}
}

// opencodeSwitches keep the program from loading or fetching what was not declared.
const opencodeSwitches = `OPENCODE_DISABLE_PROJECT_CONFIG=1 OPENCODE_PURE=1 OPENCODE_DISABLE_CLAUDE_CODE=1
	OPENCODE_DISABLE_EXTERNAL_SKILLS=1 OPENCODE_DISABLE_AUTOUPDATE=1 OPENCODE_DISABLE_LSP_DOWNLOAD=1`

func (o *opencode) prepare(files *host.Files) (setup, error) {
	instructions, err := host.Instructions(o.start)
	port, portErr := freePort()
	// It runs commands in $SHELL, and only bash reads the file that unsets the keys.
	bash, bashErr := exec.LookPath("bash")
	config, configErr := json.Marshal(host.Merge(host.Object{
		"instructions": []string{files.Write("instructions.md", instructions)},
		"skills":       host.Object{"paths": []string{files.Skills("skills", o.start.GetSkills())}},
		"permission":   o.permissions(),
		"agent":        o.agents(files),
		"experimental": host.Object{"continue_loop_on_deny": true, "mcp_timeout": host.LongestCall.Milliseconds()},
		"share":        "disabled", "autoupdate": false, "snapshot": false, "formatter": false, "lsp": false,
	}, o.options.Config))
	// It always serves HTTP on loopback, and to anyone unless it has a password.
	o.server = server{address: "127.0.0.1:" + port, password: rand.Text(), dir: o.start.GetDir()}
	// Unless it seems to be there, each run would download the library for plugins, which are off.
	files.Write("opencode/node_modules/.keep", "")
	files.Write("opencode/package-lock.json", `{"packages": {"": {"dependencies": {"@opencode-ai/plugin": "*"}}}}`)
	home := o.home()
	home["XDG_CONFIG_HOME"] = files.Dir    // Any seat on the host can write the one in the state folder.
	home["OPENCODE_TEST_HOME"] = files.Dir // Or it would load the operator's own ~/.opencode.
	env := append(environ(home), "OPENCODE_CONFIG_CONTENT="+string(config), "OPENCODE_SERVER_PASSWORD="+o.password, "SHELL="+bash)
	keys := slices.DeleteFunc(slices.Clone(o.start.GetSecrets()), func(name string) bool { return !strings.HasSuffix(name, "_API_KEY") })
	lane := o.start.GetLane()
	if len(keys) > 0 {
		lane = cmp.Or(lane, hostpb.LaneAPI)
	}
	keys = append(keys, "OPENCODE_SERVER_PASSWORD")
	return setup{args: []string{"--hostname=127.0.0.1", "--port=" + port}, env: append(env, strings.Fields(opencodeSwitches)...), keys: keys, lane: lane},
		errors.Join(err, portErr, bashErr, configErr)
}

func freePort() (string, error) {
	listener, err := new(net.ListenConfig).Listen(context.Background(), "tcp", "127.0.0.1:0")
	if err != nil {
		return "", err
	}
	_, port, err := net.SplitHostPort(listener.Addr().String())
	return port, errors.Join(err, listener.Close())
}

// permissions has the program ask about each tool that the seat lacks, and nothing else.
func (o *opencode) permissions() host.Object {
	permissions := host.Object{"external_directory": "allow", "question": "deny"} // Folders are the confinement's job.
	for _, tool := range opencodeTools.Lacking(o.start.GetTools()) {
		permissions[tool] = "ask"
	}
	return permissions
}

func (o *opencode) agents(files *host.Files) host.Object {
	agents := host.Object{"title": host.Object{"disable": true}} // Its call would be paid for and never reported.
	for _, agent := range o.start.GetAgents() {
		permissions := host.Object{}
		for _, tool := range opencodeTools.Lacking(agent.GetTools()) {
			permissions[tool] = "deny"
		}
		// In the settings themselves, a prompt's "{env:KEY}" would be filled in.
		prompt := files.Write("agents/"+agent.GetName()+".md", agent.GetPrompt())
		agents[agent.GetName()] = host.Object{
			"mode": "subagent", "prompt": "{file:" + prompt + "}", "permission": permissions,
			"description": strings.ReplaceAll(cmp.Or(agent.GetDescription(), agent.GetName()), "{", "{ "),
		}
	}
	return agents
}

func (*opencode) kindOf(call toolCall) (name, kind string) {
	return call.firstTitle, opencodeTools.Of(call.firstTitle)
}

// checkServers leaves the check to opened, when the program itself can be asked.
func (*opencode) checkServers(context.Context) error { return nil }

func (o *opencode) opened(ctx context.Context, conversation string) error {
	var status map[string]struct{ Status, Error string }
	if err := o.get(ctx, "/mcp", &status); err != nil {
		return err
	}
	for _, want := range o.start.GetMcp() {
		if got := status[want.GetName()]; got.Status != "connected" {
			return host.NotAttached(want.GetName(), cmp.Or(got.Error, got.Status, "the program does not list it"))
		}
	}
	return o.feed.follow(ctx, o, conversation)
}

func (o *opencode) beginTurn() <-chan error { return o.feed.beginTurn() }
func (*opencode) observe(update)            {}

func (o *opencode) endTurn(_ promptReply, failure error) error { return o.feed.endTurn(failure) }
