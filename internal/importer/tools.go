package importer

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"corpus/internal/frontmatter"
)

// portableTool returns what a tool of Claude Code's or OpenCorvus's is called on every host, or "".
func portableTool(name string) string {
	switch strings.ToLower(strings.ReplaceAll(name, "_", "")) {
	case "read", "grep", "glob", "ls", "list", "notebookread":
		return "read"
	case "edit", "write", "multiedit", "notebookedit", "patch", "applypatch":
		return "edit"
	case "bash", "shell", "bashoutput", "killshell", "killbash":
		return "shell"
	case "webfetch", "websearch":
		return "web"
	}
	return ""
}

func allTools() []string { return []string{"read", "edit", "shell", "web"} }

// ClaudeTools is what the file of a Claude Code agent lets it use.
type ClaudeTools struct {
	// Portable holds the tools that every host has, and Native the others, by their names there.
	Portable, Native []string
	// Inherits is set if the file allows every tool that it does not deny.
	Inherits bool
}

// ToolsOf never gives more than the file does: a tool that is denied in part takes its whole kind with it.
func ToolsOf(doc frontmatter.Document) ClaudeTools {
	field, listed := doc.Fields["tools"]
	allowed, denied := items(field), items(doc.Fields["disallowedTools"])
	tools := ClaudeTools{Portable: []string{}, Inherits: !listed || slices.Equal(field, []string{""}) || slices.Contains(allowed, "*")}
	isDenied := func(tool string) bool {
		return slices.ContainsFunc(denied, func(rule string) bool {
			whole, _, _ := strings.Cut(rule, "(")
			return rule == tool || cmp.Or(portableTool(whole), whole) == tool
		})
	}
	for _, kind := range allTools() {
		if (tools.Inherits || slices.ContainsFunc(allowed, func(tool string) bool { return portableTool(tool) == kind })) && !isDenied(kind) {
			tools.Portable = append(tools.Portable, kind)
		}
	}
	tools.Native = slices.DeleteFunc(allowed, func(tool string) bool { return tool == "*" || portableTool(tool) != "" || isDenied(tool) })
	return tools
}

// listItem is a name, perhaps with a rule in brackets that has commas and spaces of its own.
var listItem = regexp.MustCompile(`[^\s,(]+(?:\([^)]*\))?`)

func items(values []string) []string { return listItem.FindAllString(strings.Join(values, ","), -1) }
