package main

import (
	"slices"
	"strings"

	"corpus/plugins/host"
)

// kinds lists Claude Code's tools of each kind that a roster can name.
var kinds = host.Kinds{
	host.Read:  {"Read", "Grep", "Glob"},
	host.Edit:  {"Edit", "Write", "NotebookEdit"},
	host.Shell: {"Bash"},
	host.Web:   {"WebFetch", "WebSearch"},
}

// bareTools returns a roster's tools in the program's names, with a rule such as "Bash(git *)" cut to its tool.
func bareTools(declared []string) []string {
	tools := kinds.Native(declared)
	for i, rule := range tools {
		tools[i], _, _ = strings.Cut(rule, "(")
	}
	return tools
}

// offered returns the tools that the model sees. It includes those that the seat
// lacks, so that the operator learns what it wanted and can allow that for a turn.
func offered(start *host.Start) []string {
	tools := slices.Concat(kinds.Lacking(nil), []string{"Agent", "Skill"}, bareTools(start.GetTools()))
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
	p := permissions{Allow: append(kinds.Native(start.GetTools()), "Agent", "Skill"), Dirs: start.GetWritable()}
	for _, server := range start.GetMcp() {
		p.Allow = append(p.Allow, "mcp__"+server.GetName())
	}
	p.Ask = kinds.Lacking(bareTools(start.GetTools()))
	return p
}
