package main

import (
	"cmp"
	"encoding/json"
	"strings"

	"corpus/plugins/host"
)

const protocolVersion = 1

// The protocol's error codes.
const (
	authRequired     = -32000
	resourceNotFound = -32002
)

// hello answers "initialize".
type hello struct {
	ProtocolVersion int
	Info            struct{ Name, Title, Version string } `json:"agentInfo"`
	Can             struct {
		LoadSession bool
		Session     struct{ Resume, List *struct{} } `json:"sessionCapabilities"`
		MCP         struct{ HTTP bool }              `json:"mcpCapabilities"`
	} `json:"agentCapabilities"`
}

// conversation answers the calls that open one or change its settings.
type conversation struct {
	ID       string    `json:"sessionId"`
	Settings []setting `json:"configOptions"`
	// Models is the older form of the setting whose category is "model".
	Models struct {
		Available []struct{ ModelID string } `json:"availableModels"`
		Current   string                     `json:"currentModelId"`
	}
}

// conversations answers "session/list". There are more if NextCursor is set.
type conversations struct {
	Sessions   []conversation
	NextCursor string
}

type setting struct {
	ID, Category string
	Current      json.RawMessage `json:"currentValue"` // Not every setting's is a string.
	Options      []choice
}

// choice is a value, or a group of them.
type choice struct {
	Value   string
	Options []choice
}

func values(choices []choice) (all []string) {
	for _, c := range choices {
		if all = append(all, values(c.Options)...); c.Value != "" {
			all = append(all, c.Value)
		}
	}
	return all
}

func (c conversation) setting(category string) setting {
	for _, s := range c.Settings {
		if s.Category == category {
			return s
		}
	}
	return setting{}
}

func (c conversation) models() (all []host.Model, current string) {
	names := values(c.setting("model").Options)
	if json.Unmarshal(c.setting("model").Current, &current) != nil {
		current = c.Models.Current
		for _, m := range c.Models.Available {
			names = append(names, m.ModelID)
		}
	}
	for _, name := range names {
		all = append(all, host.Model{Names: []string{name}})
	}
	return all, current
}

// params holds the parameters of the agent's messages.
type params struct {
	Conversation string `json:"sessionId"`
	Update       update
	ToolCall     toolCall
	Options      []struct{ OptionID, Kind string }
}

type update struct {
	Type string `json:"sessionUpdate"`
	toolCall
	Used, Size int64
	Cost       *struct {
		Amount   float64
		Currency string
	}
}

type toolCall struct {
	ID                  string `json:"toolCallId"`
	Title, Kind, Status string
	RawInput            json.RawMessage
	// Content is a block in a chunk of a message, and a list in a tool call.
	Content json.RawMessage

	firstTitle string
	announced  bool
}

// with returns the call as an update leaves it.
func (c toolCall) with(u toolCall) toolCall {
	c.ID, c.firstTitle = u.ID, cmp.Or(c.firstTitle, u.Title)
	c.Title, c.Kind, c.Status = cmp.Or(u.Title, c.Title), cmp.Or(u.Kind, c.Kind), cmp.Or(u.Status, c.Status)
	if u.RawInput != nil {
		c.RawInput = u.RawInput
	}
	if u.Content != nil {
		c.Content = u.Content
	}
	return c
}

func (c toolCall) input() string { return cmp.Or(string(c.RawInput), c.Title) }

// text returns the words in Content.
func (c toolCall) text() string {
	type block struct{ Text string }
	var one block
	var many []struct{ Content block }
	if json.Unmarshal(c.Content, &one) == nil || json.Unmarshal(c.Content, &many) != nil {
		return one.Text
	}
	var all strings.Builder
	for _, item := range many {
		all.WriteString(item.Content.Text)
	}
	return all.String()
}

type promptReply struct {
	StopReason string
	Usage      usage
}

type usage struct {
	InputTokens, OutputTokens, ThoughtTokens, CachedReadTokens, CachedWriteTokens, TotalTokens int64
}

// split returns the counts apart. Whether an agent's input includes the cached tokens
// shows only in its total.
func (u usage) split() host.Tokens {
	t := host.Tokens{Input: u.InputTokens, Output: u.OutputTokens + u.ThoughtTokens, CacheRead: u.CachedReadTokens, CacheWrite: u.CachedWriteTokens}
	if cached := t.CacheRead + t.CacheWrite; u.TotalTokens > 0 && u.TotalTokens < u.InputTokens+u.OutputTokens+cached {
		t.Input = max(t.Input-cached, 0)
	}
	return t
}
