package main

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"corpus/plugins/host"
	"corpus/plugins/hostpb"
)

// geminiVariant has no subagents, because their questions never reach an ACP client.
func geminiVariant() *hostpb.Variant {
	return &hostpb.Variant{
		Option: "command", Words: []string{"gemini", "gemini-cli"}, Family: "gemini",
		Capabilities: &host.Capabilities{Model: true, Resume: true, Mcp: true, Tools: true, Tokens: true, LiveUsage: true, Skills: true, Login: true},
	}
}

var geminiTools = host.Kinds{
	host.Read:  {"read_file", "read_many_files", "list_directory", "grep_search", "glob"},
	host.Edit:  {"write_file", "replace"},
	host.Shell: {"run_shell_command"},
	host.Web:   {"web_fetch", "google_web_search"},
}

// gemini is Gemini CLI.
type gemini struct {
	plain
	record
}

// stored returns a path in the folder where the program keeps its login and conversations.
func (g *gemini) stored(name string) string {
	return filepath.Join(g.start.GetStateDir(), ".gemini", name)
}

// login starts the program itself, which has no separate command and asks at once.
func (g *gemini) login() *hostpb.Command {
	argv := slices.DeleteFunc(slices.Clone(g.options.Command), func(word string) bool { return strings.HasSuffix(word, "-acp") })
	return &hostpb.Command{Argv: argv, Env: map[string]string{"GEMINI_CLI_HOME": g.start.GetStateDir()}}
}

// prepare gives the program a home for this run alone, since that is the only place
// from which it takes settings, instructions and skills. What must last is linked in.
func (g *gemini) prepare(files *host.Files) (setup, error) {
	instructions, err := host.Instructions(g.start, "GEMINI.md")
	auth, lane := g.account()
	if err := errors.Join(err, host.CheckLane(g.start, lane), g.checkWorkspace(), os.MkdirAll(g.stored("tmp"), 0o700)); err != nil {
		return setup{}, err
	}
	for name := range strings.FieldsSeq("tmp oauth_creds.json gemini-credentials.json google_accounts.json installation_id") {
		files.Link(".gemini/"+name, g.stored(name))
	}
	const instructionsFile = "CORPUS-INSTRUCTIONS.md" // No folder that it searches has one.
	files.Write(".gemini/"+instructionsFile, instructions)
	files.Skills(".gemini/skills", g.start.GetSkills())
	files.JSON(".gemini/settings.json", host.Merge(host.Object{
		"security":     host.Object{"auth": host.Object{"selectedType": auth}},
		"context":      host.Object{"fileName": instructionsFile, "includeDirectories": append([]string{g.start.GetProject()}, g.start.GetWritable()...)},
		"general":      host.Object{"enableAutoUpdate": false, "enableAutoUpdateNotification": false, "maxAttempts": 2, "topicUpdateNarration": false, "sessionRetention": host.Object{"enabled": false}},
		"model":        host.Object{"compressionThreshold": 0.95}, // At its usual half, no holder would last until succession.
		"privacy":      host.Object{"usageStatisticsEnabled": false},
		"hooksConfig":  host.Object{"enabled": false},
		"experimental": host.Object{"enableAgents": false},
		"advanced":     host.Object{"ignoreLocalEnv": true},
		"tools":        host.Object{"shell": host.Object{"enableInteractiveShell": false}, "useRipgrep": false},
	}, g.options.Config))

	args := []string{"--admin-policy=" + files.Write("policy.toml", g.policy()), "--allowed-mcp-server-names=corpus"}
	for _, server := range g.start.GetMcp() {
		args = append(args, "--allowed-mcp-server-names="+server.GetName())
	}
	// In a folder that it does not trust, the program silently drops every MCP server.
	env := []string{"GEMINI_CLI_HOME=" + files.Dir, "GEMINI_CLI_TRUST_WORKSPACE=true", "GEMINI_CLI_NO_RELAUNCH=1", "NO_BROWSER=1"}
	// A variable that is set, even to nothing, is not taken from a .gemini/.env.
	for name := range strings.FieldsSeq("GEMINI_API_KEY GOOGLE_API_KEY GOOGLE_CLOUD_PROJECT GOOGLE_GEMINI_BASE_URL GOOGLE_VERTEX_BASE_URL CODE_ASSIST_ENDPOINT") {
		env = append(env, name+"="+os.Getenv(name))
	}
	return setup{args: args, env: env, keys: []string{"GEMINI_API_KEY", "GOOGLE_API_KEY"}, lane: lane, grace: 10 * time.Millisecond}, nil
}

// account returns how the program signs in and who then pays, or nothing if it cannot.
func (g *gemini) account() (auth, lane string) {
	type settings struct {
		Security struct{ Auth struct{ SelectedType string } }
	}
	var chosen settings
	stored, _ := os.ReadFile(g.stored("settings.json")) // There is none before a login.
	declared, _ := json.Marshal(g.options.Config)
	_ = json.Unmarshal(stored, &chosen)
	if slices.Contains(g.start.GetSecrets(), "GEMINI_API_KEY") {
		chosen.Security.Auth.SelectedType = "gemini-api-key"
	}
	_ = json.Unmarshal(declared, &chosen)
	switch auth = chosen.Security.Auth.SelectedType; auth {
	case "":
		return "", ""
	case "oauth-personal":
		return auth, hostpb.LaneSubscription
	}
	return auth, hostpb.LaneAPI
}

// checkWorkspace refuses settings in the working folder that could run a command or
// change who pays. They would win over the plugin's, and cannot be turned off.
func (g *gemini) checkWorkspace() error {
	path := filepath.Join(g.start.GetDir(), ".gemini", "settings.json")
	content, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	var settings map[string]json.RawMessage
	if err := cmp.Or(err, json.Unmarshal(content, &settings)); err != nil {
		return fmt.Errorf("cannot check %s, which Gemini CLI would obey: make it plain JSON (%w)", path, err)
	}
	for _, key := range slices.Sorted(maps.Keys(settings)) {
		// Servers and hooks are harmless only because they are off unless other keys say so.
		if !slices.Contains([]string{"$schema", "ui", "output", "mcpServers", "hooks"}, key) {
			return fmt.Errorf("%s sets %q, which Gemini CLI would obey though no roster declares it: move it to options.config", path, key)
		}
	}
	return nil
}

// policy has the program ask about each tool that the seat lacks. Left alone, it would
// read files and run commands that it thinks harmless without a question.
func (g *gemini) policy() string {
	rule := func(decision string, tools []string) string {
		names, _ := json.Marshal(append(tools, "none")) // A list may not be empty.
		return fmt.Sprintf("[[rule]]\ntoolName = %s\ndecision = %q\npriority = 100\n", names, decision)
	}
	return rule("deny", []string{"enter_plan_mode"}) + // Nobody could approve the plan.
		rule("allow", append(geminiTools.Native(g.start.GetTools()), "activate_skill")) +
		rule("ask_user", geminiTools.Lacking(g.start.GetTools())) + "argsPattern = '.'\n" // Only a rule with a pattern is taken at its word.
}

func (g *gemini) kindOf(call toolCall) (name, kind string) {
	name, _, _ = strings.Cut(call.ID, "__")
	return name, geminiTools.Of(name)
}
