package model

import "cmp"

// Args is a JSON object, such as a tool's arguments.
type Args = map[string]any

// Step is the model's answer to one request.
type Step struct {
	action action
	// What text, target and args mean depends on the action.
	text, target string
	args         Args

	status  int
	headers map[string]string
	hang    bool
	decide  func(Request) Step
	forever bool
	read    int64
}

type action int

const (
	say action = iota
	shell
	write
	mcp
	delegate
)

// Say answers with text, which ends the turn.
func Say(text string) Step { return Step{action: say, text: text} }

// Shell runs a command with the program's shell tool.
func Shell(command string) Step { return Step{action: shell, text: command} }

// Write makes a file, at an absolute path, with the program's editing tool.
func Write(path, content string) Step { return Step{action: write, target: path, text: content} }

// Corpus calls one of corpus's tools.
func Corpus(tool string, args Args) Step { return MCP("corpus", tool, args) }

// MCP calls a tool of an MCP server.
func MCP(server, tool string, args Args) Step {
	return Step{action: mcp, target: server, text: tool, args: args}
}

// Delegate gives a task to a subagent. Codex does not wait for it.
func Delegate(agent, task string) Step { return Step{action: delegate, target: agent, text: task} }

// Refuse answers with an HTTP error.
func Refuse(status int, headers map[string]string) Step {
	return Step{status: status, headers: headers}
}

// Hang never answers, and so reports no tokens.
func Hang() Step { return Step{hang: true} }

// Decide chooses the step when its request arrives. It may block.
func Decide(decide func(Request) Step) Step { return Step{decide: decide} }

// Forever makes a step answer every request from its first on.
func (s Step) Forever() Step {
	s.forever = true
	return s
}

// With adds HTTP headers to a step's answer.
func (s Step) With(headers map[string]string) Step {
	s.headers = headers
	return s
}

// Reading makes a step report that many input tokens, which is also how full the context is.
func (s Step) Reading(tokens int64) Step {
	s.read = tokens
	return s
}

func (s Step) input() int64 { return cmp.Or(s.read, Input) }
