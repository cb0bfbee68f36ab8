package main

import (
	"cmp"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"

	"corpus/plugins/host"
	"corpus/plugins/hostpb"
)

// switches keep the program from doing anything that corpus did not ask for.
const switches = `CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1 DISABLE_TELEMETRY=1 DISABLE_AUTOUPDATER=1 CLAUDE_CODE_AUTO_COMPACT_WINDOW=400000
	CLAUDE_CODE_DISABLE_BACKGROUND_TASKS=1 CLAUDE_CODE_DISABLE_CRON=1 CLAUDE_CODE_DISABLE_AUTO_MEMORY=1
	CLAUDE_CODE_DISABLE_BUNDLED_SKILLS=1 CLAUDE_CODE_DISABLE_FILE_MENTIONS=1 CLAUDE_CODE_DISABLE_CLAUDE_MDS=1`

// compactWindow is the context within which the switches have the program summarise its
// conversation. A larger model's is never filled, so this is the size that is reported.
const compactWindow = 400_000

// protocol selects stream-json, with every question sent to the plugin. Without the
// snapshot's being off, a resumed conversation would keep its first charter.
const protocol = `--print --verbose --input-format stream-json --output-format stream-json --include-partial-messages
	--forward-subagent-text --permission-mode manual --permission-prompt-tool stdio --strict-mcp-config
	--system-prompt-snapshot off`

// skillsPlugin is the name of the Claude Code plugin that carries a seat's skills.
const skillsPlugin = "squad"

func command(start *host.Start, options host.Launcher) (*exec.Cmd, error) {
	instructions, err := host.Instructions(start, "CLAUDE.md")
	if err != nil {
		return nil, err
	}
	files, keys := host.NewFiles(), []string{"ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN", "CLAUDE_CODE_OAUTH_TOKEN"}
	host.Withhold(start, keys)
	args := append(strings.Fields(protocol),
		"--setting-sources=", // Settings hold hooks, and seats can write those in the state folder.
		"--append-system-prompt-file="+files.Write("instructions.md", instructions),
		"--mcp-config="+files.JSON("mcp.json", servers(start)),
		"--settings="+files.JSON("settings.json", settings{Permissions: permissionsOf(start), DisableAllHooks: true}),
		"--tools="+strings.Join(offered(start), ","),
	)
	for flag, value := range map[string]string{"--model": start.GetModel(), "--effort": start.GetEffort(), "--resume": start.GetSession()} {
		if value != "" {
			args = append(args, flag+"="+value)
		}
	}
	if limit := start.GetMaxUsd(); limit > 0 {
		args = append(args, "--max-budget-usd="+strconv.FormatFloat(limit, 'f', -1, 64))
	}
	if len(start.GetAgents()) > 0 {
		args = append(args, "--agents="+files.JSON("agents.json", subagents(start)))
	}
	if len(start.GetSkills()) > 0 {
		args = append(args, "--plugin-dir="+filepath.Dir(files.Skills(skillsPlugin+"/skills", start.GetSkills())))
	}
	cmd, err := host.Command(start, options.Argv(program, args...)...)
	if err != nil {
		return nil, err
	}
	cmd.Env = append(cmd.Env, strings.Fields(switches)...)
	cmd.Env = append(cmd.Env, "CLAUDE_CONFIG_DIR="+start.GetStateDir(), "CLAUDE_CODE_TMPDIR="+os.TempDir(), "CLAUDE_ENV_FILE="+files.Restore(keys))
	return cmd, files.Err()
}

type settings struct {
	Permissions     permissions `json:"permissions"`
	DisableAllHooks bool        `json:"disableAllHooks"`
}

type server struct {
	Type    string            `json:"type"`
	Command string            `json:"command,omitempty"`
	Args    []string          `json:"args,omitempty"`
	Env     map[string]string `json:"env,omitempty"`
	URL     string            `json:"url,omitempty"`
}

func servers(start *host.Start) map[string]map[string]server {
	all := map[string]server{}
	for _, s := range start.GetMcp() {
		if argv := s.GetCommand(); len(argv) > 0 {
			all[s.GetName()] = server{Type: "stdio", Command: argv[0], Args: argv[1:], Env: s.GetEnv()}
		} else {
			all[s.GetName()] = server{Type: "http", URL: s.GetUrl()}
		}
	}
	return map[string]map[string]server{"mcpServers": all}
}

type subagent struct {
	Description string   `json:"description"`
	Prompt      string   `json:"prompt"`
	Tools       []string `json:"tools"` // Without the list, it would inherit the seat's.
	Skills      []string `json:"skills,omitempty"`
}

func subagents(start *host.Start) map[string]subagent {
	all := map[string]subagent{}
	for _, agent := range start.GetAgents() {
		all[agent.GetName()] = subagent{
			Description: cmp.Or(agent.GetDescription(), agent.GetName()), Prompt: agent.GetPrompt(),
			Tools: append([]string{}, kinds.Native(agent.GetTools())...), Skills: skillsOf(agent),
		}
	}
	return all
}

func skillsOf(agent *hostpb.Agent) (names []string) {
	for _, skill := range agent.GetSkills() {
		names = append(names, skillsPlugin+":"+filepath.Base(skill))
	}
	return names
}
