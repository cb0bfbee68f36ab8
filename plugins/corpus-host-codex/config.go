package main

import (
	"cmp"
	"encoding/json"
	"os"
	"slices"
	"strings"

	"corpus/plugins/host"
)

// keyVariables may hold the key to pay with, if the roster names them.
var keyVariables = []string{"CODEX_API_KEY", "OPENAI_API_KEY"}

func keyVariable(start *host.Start) string {
	for _, name := range keyVariables {
		if slices.Contains(start.GetSecrets(), name) {
			return name
		}
	}
	return ""
}

// keys names the variables that hold a key, also for a provider of the roster's own.
func (o options) keys() []string {
	keys := slices.Clone(keyVariables)
	providers, _ := o.Config["model_providers"].(host.Object)
	for _, provider := range providers {
		settings, _ := provider.(host.Object)
		if name, ok := settings["env_key"].(string); ok {
			keys = append(keys, name)
		}
	}
	return keys
}

// configure returns a thread's settings. Stray names the MCP servers in the state
// folder's config.toml, which any seat on the host can write.
func configure(start *host.Start, o options, files *host.Files, stray []string) host.Object {
	untrusted := host.Object{"trust_level": "untrusted"} // Or a repository's own .codex/ would be obeyed.
	config := host.Object{
		"projects":                 host.Object{start.GetProject(): untrusted, start.GetDir(): untrusted},
		"project_doc_max_bytes":    0,
		"notify":                   []string{},
		"analytics":                host.Object{"enabled": false},
		"skills":                   host.Object{"bundled": host.Object{"enabled": false}},
		"shell_environment_policy": host.Object{"exclude": o.keys()},
		"mcp_servers":              servers(start, stray, o.keys()),
		"agents":                   subagents(start, files),
		"model_provider":           "openai",
		"web_search":               "disabled",
	}
	if slices.Contains(start.GetTools(), host.Web) {
		config["web_search"] = "live"
	}
	if effort := start.GetEffort(); effort != "" {
		config["model_reasoning_effort"] = effort
	}
	// The built-in provider takes a key only by storing it.
	if key := keyVariable(start); key != "" {
		config["model_provider"] = "corpus"
		config["model_providers"] = host.Object{"corpus": host.Object{
			"name": "OpenAI, by key", "wire_api": "responses", "env_key": key,
			"base_url": cmp.Or(os.Getenv("OPENAI_BASE_URL"), "https://api.openai.com/v1"),
		}}
	}
	return host.Merge(config, o.Config)
}

func servers(start *host.Start, stray, keys []string) host.Object {
	all := host.Object{}
	for _, name := range stray {
		all[name] = host.Object{"enabled": false}
	}
	for _, s := range start.GetMcp() {
		server := host.Object{"enabled": true, "required": true, "default_tools_approval_mode": "approve", "tool_timeout_sec": host.LongestCall.Seconds()}
		if argv := s.GetCommand(); len(argv) > 0 {
			server["command"], server["args"], server["env_vars"] = argv[0], argv[1:], inherited(keys)
			if env := s.GetEnv(); len(env) > 0 {
				server["env"] = env
			}
		} else {
			server["url"] = s.GetUrl()
		}
		all[s.GetName()] = server
	}
	return all
}

// inherited names the run's variables, which Codex would not otherwise give a server.
func inherited(keys []string) (names []string) {
	for _, variable := range os.Environ() {
		if name, _, _ := strings.Cut(variable, "="); !slices.Contains(keys, name) {
			names = append(names, name)
		}
	}
	return names
}

func subagents(start *host.Start, files *host.Files) host.Object {
	all := host.Object{}
	for _, agent := range start.GetAgents() {
		prompt, _ := json.Marshal(agent.GetPrompt()) // A JSON string is a TOML string, but for DEL.
		layer := "developer_instructions = " + strings.ReplaceAll(string(prompt), "\x7f", `\u007f`) + "\n"
		all[agent.GetName()] = host.Object{
			"description": cmp.Or(agent.GetDescription(), agent.GetName()),
			"config_file": files.Write("agents/"+agent.GetName()+".toml", layer),
		}
	}
	return all
}
