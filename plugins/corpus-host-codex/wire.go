package main

import (
	"cmp"
	"encoding/json"
	"strings"

	"corpus/plugins/host"
)

// params holds the parameters of the program's messages. Which are set depends on the method.
type params struct {
	ThreadID string
	ItemID   string
	Item     item
	Delta    string
	Turn     struct {
		ID, Status string
		Error      turnError
	}
	TokenUsage tokenUsage
	RateLimits rateLimits
	Error      turnError
	WillRetry  bool
	Message    string
	ToModel    string
	Command    string
}

type item struct {
	Type, ID, Status string
	Text             string

	Command          string
	AggregatedOutput string
	Changes          []struct{ Path string }
	Query, Path      string

	Server, Tool string
	Arguments    json.RawMessage
	Result       struct{ Content []struct{ Text string } }
	Error        struct{ Message string }

	Prompt, Model string
	Receivers     []string `json:"receiverThreadIds"`
	AgentThread   string   `json:"agentThreadId"`
}

// call returns the tool that an item uses, and its input. The name is empty if it uses none.
func (i item) call() (name, input string) {
	switch i.Type {
	case "commandExecution":
		return "shell", i.Command
	case "fileChange":
		var paths []string
		for _, change := range i.Changes {
			paths = append(paths, change.Path)
		}
		return "edit", strings.Join(paths, " ")
	case "mcpToolCall":
		return "mcp__" + i.Server + "__" + i.Tool, string(i.Arguments)
	case "collabAgentToolCall":
		return i.Tool, i.Prompt
	case "webSearch":
		return "web", i.Query
	case "imageView":
		return "read", i.Path
	}
	return "", ""
}

func (i item) result() string {
	var text strings.Builder
	for _, part := range i.Result.Content {
		text.WriteString(part.Text)
	}
	return cmp.Or(i.AggregatedOutput, i.Error.Message, text.String(), i.Status)
}

type tokenUsage struct {
	Total, Last tokens
	Window      int64 `json:"modelContextWindow"`
}

type tokens struct {
	Input   int64 `json:"inputTokens"` // It includes Cached and Written.
	Cached  int64 `json:"cachedInputTokens"`
	Written int64 `json:"cacheWriteInputTokens"`
	Output  int64 `json:"outputTokens"`
}

func (t tokens) split() host.Tokens {
	return host.Tokens{Input: t.Input - t.Cached - t.Written, Output: t.Output, CacheRead: t.Cached, CacheWrite: t.Written}
}

type rateLimits struct{ Primary, Secondary *window }

// window is one period of a subscription's allowance.
type window struct {
	UsedPercent float64
	ResetsAt    int64
}

func (r rateLimits) fullest() *window {
	if r.Primary == nil || r.Secondary != nil && r.Secondary.UsedPercent >= r.Primary.UsedPercent {
		return r.Secondary
	}
	return r.Primary
}

type turnError struct {
	Message string
	Details string `json:"additionalDetails"`
	// Info is a word, or an object whose one field holds an HTTP status.
	Info json.RawMessage `json:"codexErrorInfo"`
}

func (t turnError) text() string { return strings.TrimSpace(t.Message + " " + t.Details) }
