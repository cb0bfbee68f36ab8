// Package starter writes an organisation's first roster, from what the repository
// shows of its recurring work and from what the operator can afford to run.
package starter

import (
	"context"
	"encoding/json"
	"io/fs"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"

	"corpus/internal/git"
	"corpus/internal/practice"
	"corpus/internal/project"
	"corpus/spec"
)

// The part of the history that is read.
const (
	historyDays    = "90"
	historyCommits = "1000"
)

// Survey is what a repository shows of its work.
type Survey struct {
	// Branch is the one checked out, if it has commits.
	Branch string
	// Commits counts the recent ones; the others count those among them of each sort.
	Commits, Fixes, Upgrades, Docs int
	// Owned counts the rules of CODEOWNERS.
	Owned int
	// Test is the command that runs the project's tests, if one is evident.
	Test      string
	Practices []practice.Cluster
	Agents    []Agent
	Servers   map[string]Server
	// Unread says which files could not be used, and why.
	Unread []string
}

// Server is an MCP server from .mcp.json.
type Server struct {
	Command string            `json:"command"`
	Args    []string          `json:"args"`
	Env     map[string]string `json:"env"`
	URL     string            `json:"url"`
	Headers map[string]string `json:"headers"`
}

// Look surveys a project.
func Look(ctx context.Context, p project.Project) (Survey, error) {
	fsys, org := os.DirFS(p.Checkout), spec.Org{Dir: ".agent"}
	s := Survey{Test: testCommand(fsys), Practices: practice.Clusters(practice.All(p, org), spec.Roster{Org: org})}
	s.readAgents(fsys)
	s.readServers(fsys)
	for _, name := range []string{"CODEOWNERS", ".github/CODEOWNERS", ".gitlab/CODEOWNERS", "docs/CODEOWNERS"} {
		for line := range strings.Lines(read(fsys, name)) {
			if fields := strings.Fields(line); len(fields) > 1 && !strings.HasPrefix(fields[0], "#") {
				s.Owned++
			}
		}
	}
	err := s.readHistory(ctx, p)
	return s, err
}

// read returns a file's text, which is empty if it cannot be read.
func read(fsys fs.FS, name string) string {
	text, _ := spec.ReadText(fsys, name)
	return string(text)
}

var (
	fixSubject = regexp.MustCompile(`(?i)\b(revert|fix(es|ed)?|hotfix|regression)\b`)
	manifests  = []string{"go.mod", "package.json", "Cargo.toml", "pyproject.toml", "requirements.txt", "Gemfile", "pom.xml"}
)

func (s *Survey) readHistory(ctx context.Context, p project.Project) error {
	branch, err := git.CurrentBranch(ctx, p)
	if err != nil || branch == "" {
		return err
	}
	if tip, err := git.Tip(ctx, p, branch); err != nil || tip == "" {
		return err
	}
	s.Branch = branch
	log, err := git.Run(ctx, p.Checkout, "log", "--no-merges", "--no-show-signature", "--no-renames", "--since="+historyDays+".days",
		"--max-count="+historyCommits, "--format=%x00%s", "--name-only")
	for _, commit := range strings.Split(log, "\x00")[1:] {
		subject, names, _ := strings.Cut(commit, "\n")
		files := strings.Split(names, "\n")
		s.Commits++
		if fixSubject.MatchString(subject) {
			s.Fixes++
		}
		if slices.ContainsFunc(files, func(file string) bool { return slices.Contains(manifests, path.Base(file)) }) {
			s.Upgrades++
		}
		if slices.ContainsFunc(files, func(file string) bool { return spec.Within(file, "docs") }) {
			s.Docs++
		}
	}
	return err
}

func testCommand(fsys fs.FS) string {
	for _, sign := range []struct{ file, pattern, command string }{
		{"Makefile", `(?m)^test:`, "make test"},
		{"go.mod", `module`, "go test ./..."},
		{"Cargo.toml", `\[`, "cargo test"},
		{"package.json", `"test"\s*:\s*"[^e]|"test"\s*:\s*"e[^c]`, "npm install --no-audit && npm test"},
		{"pyproject.toml", `pytest`, "pytest"},
	} {
		if regexp.MustCompile(sign.pattern).MatchString(read(fsys, sign.file)) {
			return sign.command
		}
	}
	return ""
}

func (s *Survey) readServers(fsys fs.FS) {
	var file struct {
		Servers map[string]Server `json:"mcpServers"`
	}
	if text := read(fsys, ".mcp.json"); text != "" {
		if err := json.Unmarshal([]byte(text), &file); err != nil {
			s.Unread = append(s.Unread, ".mcp.json, which is not what it should be: "+err.Error())
			return
		}
	}
	s.Servers = file.Servers
}
