package starter

import (
	"cmp"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/bmatcuk/doublestar/v4"

	"corpus/internal/frontmatter"
	"corpus/internal/practice"
	"corpus/internal/transcript"
	"corpus/spec"
)

// Agent is an agent that the repository defines for Claude Code.
type Agent struct {
	Name, File, Duty, Model string
	// Tools is nil if the file names none.
	Tools []string
}

func (s *Survey) readAgents(fsys fs.FS) {
	files, _ := doublestar.Glob(fsys, ".claude/agents/**/*.md", doublestar.WithFilesOnly()) // The pattern is valid.
	for _, file := range files {
		text, err := spec.ReadText(fsys, file)
		document := frontmatter.Parse(string(text))
		stem := strings.TrimSuffix(path.Base(file), ".md")
		agent := Agent{
			Name: practice.Slug(cmp.Or(document.Text("name"), stem)), File: file,
			Duty: firstSentence(cmp.Or(document.Text("description"), document.Body)), Tools: document.List("tools"),
		}
		if model := document.Text("model"); model != "inherit" {
			agent.Model = model
		}
		switch {
		case err != nil || !utf8.Valid(text):
			s.Unread = append(s.Unread, file+", which cannot be read as UTF-8 text")
		case len(document.Fields) == 0 && strings.EqualFold(stem, "readme"):
		case agent.Name == "" || agent.Duty == "":
			s.Unread = append(s.Unread, file+", which needs a description and a name in ASCII")
		default:
			agent.Tools = grant(agent.Tools, document.List("disallowedTools"))
			s.Agents = append(s.Agents, agent)
		}
	}
}

// firstSentence cuts off the examples that descriptions often run on into.
func firstSentence(text string) string {
	text = strings.TrimLeftFunc(text, func(r rune) bool { return unicode.IsSpace(r) || r == '#' })
	for _, end := range []string{"\n\n", `\n`, "<example>", "Examples:"} {
		text, _, _ = strings.Cut(text, end)
	}
	if i := strings.Index(text, ". "); i > 0 {
		text = text[:i+1]
	}
	return transcript.Fold(text)
}

// grant returns the seat's tools for an agent's. It never gives more than the file does.
func grant(allowed, denied []string) []string {
	kinds := map[string][]string{
		"read": {"Read", "Grep", "Glob", "LS"}, "edit": {"Edit", "Write", "MultiEdit", "NotebookEdit"}, "shell": {"Bash"}, "web": {"WebFetch", "WebSearch"},
	}
	all := len(allowed) == 0 || slices.Contains(allowed, "*")
	if all && len(denied) == 0 {
		return nil
	}
	tools := []string{}
	for _, kind := range []string{"read", "edit", "shell", "web"} {
		names := func(list []string) bool {
			return slices.ContainsFunc(kinds[kind], func(tool string) bool {
				return slices.ContainsFunc(list, func(named string) bool { return strings.EqualFold(named, tool) })
			})
		}
		if (names(allowed) || all && kind != "web") && !names(denied) {
			tools = append(tools, kind)
		}
	}
	return tools
}

func (a Agent) reason() string {
	return fmt.Sprintf("The repository already defines this agent, in %s.", a.File)
}
