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
	"corpus/internal/importer"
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
			Duty: firstSentence(cmp.Or(document.Text("description"), document.Body)), Tools: grant(document),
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

// grant returns the seat's tools for an agent's, or nil for a seat's usual ones. The web is
// given only to an agent that names it.
func grant(document frontmatter.Document) []string {
	tools := importer.ToolsOf(document)
	switch {
	case !tools.Inherits:
		return tools.Portable
	case document.Text("disallowedTools") == "":
		return nil
	}
	return slices.DeleteFunc(tools.Portable, func(tool string) bool { return tool == "web" })
}

func (a Agent) reason() string {
	return fmt.Sprintf("The repository already defines this agent, in %s.", a.File)
}
