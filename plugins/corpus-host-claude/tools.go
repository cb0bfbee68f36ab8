package main

import (
	"slices"
	"strings"

	"corpus/plugins/host"
)

// kinds lists Claude Code's tools of each kind that a roster can name.
var kinds = map[string][]string{
	host.Read:  {"Read", "Grep", "Glob"},
	host.Edit:  {"Edit", "Write", "NotebookEdit"},
	host.Shell: {"Bash"},
	host.Web:   {"WebFetch", "WebSearch"},
}

func kindOf(tool string) string {
	for kind, tools := range kinds {
		if slices.Contains(tools, tool) {
			return kind
		}
	}
	return ""
}

// nativeTools returns a roster's list of tools in Claude Code's own names.
func nativeTools(declared []string) (tools []string) {
	for _, name := range declared {
		if ofKind, ok := kinds[name]; ok {
			tools = append(tools, ofKind...)
		} else {
			tools = append(tools, name)
		}
	}
	return tools
}

// bareTools is [nativeTools] with a rule such as "Bash(git *)" cut to its tool.
func bareTools(declared []string) []string {
	tools := nativeTools(declared)
	for i, rule := range tools {
		tools[i], _, _ = strings.Cut(rule, "(")
	}
	return tools
}

func standardTools() []string {
	return nativeTools([]string{host.Read, host.Edit, host.Shell, host.Web})
}

// offered returns the tools that the model sees. It includes those that the seat
// lacks, so that the operator learns what it wanted and can allow that for a turn.
func offered(start *host.Start) []string {
	tools := slices.Concat(standardTools(), []string{"Agent", "Skill"}, bareTools(start.GetTools()))
	slices.Sort(tools)
	return slices.Compact(tools)
}

type permissions struct {
	Allow []string `json:"allow"`
	Ask   []string `json:"ask,omitempty"`
	Dirs  []string `json:"additionalDirectories,omitempty"`
}

// permissionsOf has the program ask about each tool that the seat lacks. Left alone,
// it would read files and run commands that it thinks harmless without a question.
func permissionsOf(start *host.Start) permissions {
	p := permissions{Allow: append(nativeTools(start.GetTools()), "Agent", "Skill"), Dirs: start.GetWritable()}
	for _, server := range start.GetMcp() {
		p.Allow = append(p.Allow, "mcp__"+server.GetName())
	}
	declared := bareTools(start.GetTools())
	p.Ask = slices.DeleteFunc(standardTools(), func(tool string) bool { return slices.Contains(declared, tool) })
	return p
}
