package main

import (
	"cmp"
	"encoding/json"
	"strings"

	"corpus/plugins/host"
	"corpus/plugins/hostpb"
)

// line is one line of the program's output. Which fields are set depends on Type and Subtype.
type line struct {
	Type    string `json:"type"`
	Subtype string `json:"subtype"`
	Session string `json:"session_id"`
	// Parent is the tool call that started the subagent which this line comes from.
	Parent string `json:"parent_tool_use_id"`

	Model   string      `json:"model"`
	Message message     `json:"message"`
	Event   streamEvent `json:"event"`

	ToolUse  string `json:"tool_use_id"`
	Subagent string `json:"subagent_type"`

	RequestID string   `json:"request_id"`
	Request   request  `json:"request"`
	Response  response `json:"response"`

	Attempt    int       `json:"attempt"`
	RetryDelay float64   `json:"retry_delay_ms"`
	Status     int       `json:"error_status"`
	Limit      limitInfo `json:"rate_limit_info"`

	result
}

// result ends a turn. Its subtype can be "success" although it is an error.
type result struct {
	IsError   bool                  `json:"is_error"`
	Result    string                `json:"result"`
	Errors    []string              `json:"errors"`
	APIStatus int                   `json:"api_error_status"`
	Spent     map[string]modelUsage `json:"model_usage_since_last_result"`
}

type message struct {
	ID      string  `json:"id"`
	Model   string  `json:"model"`
	Content content `json:"content"`
	Usage   usage   `json:"usage"`
}

// synthetic is the model of a message that the program made up, such as an error's.
const synthetic = "<synthetic>"

// content is a list of blocks, which may be written as one string.
type content []block

func (c *content) UnmarshalJSON(data []byte) error { //nolint:unparam // The interface has it.
	var text string
	if json.Unmarshal(data, &text) == nil {
		*c = content{{Type: "text", Text: text}}
		return nil
	}
	_ = json.Unmarshal(data, (*[]block)(c)) // Other shapes hold nothing that a transcript shows.
	return nil
}

func (c content) String() string {
	var text strings.Builder
	for _, b := range c {
		text.WriteString(b.Text)
	}
	return text.String()
}

type block struct {
	Type     string          `json:"type"`
	Text     string          `json:"text"`
	Thinking string          `json:"thinking"`
	ID       string          `json:"id"`
	Name     string          `json:"name"`
	Input    json.RawMessage `json:"input"`
	ToolUse  string          `json:"tool_use_id"`
	Content  content         `json:"content"`
	IsError  bool            `json:"is_error"`
}

type streamEvent struct {
	Type    string  `json:"type"`
	Message message `json:"message"`
	Delta   block   `json:"delta"`
	Usage   usage   `json:"usage"`
}

type usage struct {
	Input      int64 `json:"input_tokens"`
	Output     int64 `json:"output_tokens"`
	CacheRead  int64 `json:"cache_read_input_tokens"`
	CacheWrite int64 `json:"cache_creation_input_tokens"`
}

type modelUsage struct {
	Input      int64   `json:"inputTokens"`
	Output     int64   `json:"outputTokens"`
	CacheRead  int64   `json:"cacheReadInputTokens"`
	CacheWrite int64   `json:"cacheCreationInputTokens"`
	USD        float64 `json:"costUSD"`
	CostBasis  string  `json:"costBasis"`
	Window     int64   `json:"contextWindow"`
}

func (u modelUsage) tokens() host.Tokens {
	return host.Tokens{Input: u.Input, Output: u.Output, CacheRead: u.CacheRead, CacheWrite: u.CacheWrite}
}

// priced reports whether the dollars are true. The program prices an unknown model as its default one.
func (u modelUsage) priced() bool { return u.CostBasis != "unknown" }

// limitInfo is the state of a subscription's allowance.
type limitInfo struct {
	Status      string   `json:"status"`
	ResetsAt    int64    `json:"resetsAt"`
	Utilization *float64 `json:"utilization"`
}

// request is a control request, in either direction.
type request struct {
	Subtype string          `json:"subtype"`
	Tool    string          `json:"tool_name,omitempty"`
	ToolUse string          `json:"tool_use_id,omitempty"`
	Input   json.RawMessage `json:"input,omitempty"`
}

type response struct {
	Subtype   string          `json:"subtype"`
	RequestID string          `json:"request_id"`
	Response  json.RawMessage `json:"response,omitempty"`
	Error     string          `json:"error,omitempty"`
}

// order is one line of the program's input.
type order struct {
	Type      string    `json:"type"`
	RequestID string    `json:"request_id,omitempty"`
	Request   *request  `json:"request,omitempty"`
	Response  *response `json:"response,omitempty"`
	Message   *prompt   `json:"message,omitempty"`
}

type prompt struct {
	Role    string `json:"role"`
	Content string `json:"content"`
}

// hello answers the control request "initialize".
type hello struct {
	Version string `json:"claude_code_version"`
	Models  []struct {
		Value    string   `json:"value"`
		About    string   `json:"description"`
		Resolved string   `json:"resolvedModel"`
		Efforts  []string `json:"supportedEffortLevels"`
	} `json:"models"`
	Account struct {
		TokenSource  string `json:"tokenSource"`
		KeySource    string `json:"apiKeySource"`
		Provider     string `json:"apiProvider"`
		Subscription string `json:"subscriptionType"`
	} `json:"account"`
}

func (h hello) models() (models []host.Model) {
	for _, m := range h.Models {
		if m.About == "Custom model" { // It lists whatever it was started with.
			continue
		}
		models = append(models, host.Model{Names: []string{m.Value, m.Resolved}, Efforts: m.Efforts, Default: m.Value == "default"})
	}
	return models
}

// lane says who pays. It is empty if nobody is signed in.
func (h hello) lane() string {
	a := h.Account
	switch {
	case cmp.Or(a.KeySource, "none") != "none", a.TokenSource == "ANTHROPIC_AUTH_TOKEN", cmp.Or(a.Provider, "firstParty") != "firstParty":
		return hostpb.LaneAPI
	case a.Subscription != "", cmp.Or(a.TokenSource, "none") != "none":
		return hostpb.LaneSubscription
	}
	return ""
}
