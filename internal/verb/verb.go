// Package verb holds what a seat or the operator can do while the organisation
// works. Each verb is written once and takes its caller as an argument; the command
// line and MCP are faces on this table.
package verb

import (
	"context"
	"encoding/json"
	"fmt"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"corpus/reconciler"
	"corpus/spec"
	"corpus/state"
)

// All returns the table of verbs.
func All() []Tool {
	return append([]Tool{
		Status(),
		Send(),
		Ask(),
		Inbox(),
		SquadRevise(), SquadHistory(), CampaignAnalyse(), CampaignReport(),
		ObligationAdd(), ObligationList(), ObligationShow(), ObligationAmend(), ObligationClose(), ObligationCheck(),
		FindingAdd(), FindingList(), Search(), PinAdd(), PinList(), PinRemove(),
		Retire(), AskToRetire(), Brief(), HandoffList(), HandoffShow(),
		ProposeSeat(), PracticeAdd(), PracticeList(),
	}, workVerbs()...)
}

// Audience is a set of sorts of caller.
type Audience uint8

// The sorts of caller.
const (
	// Seats call from inside a run.
	Seats Audience = 1 << iota
	// Editors are the operator's own agents, outside any run. They never decide for the operator.
	Editors
	// Operators are people, at the command line or the web page.
	Operators

	Anyone = Seats | Editors | Operators
)

// Caller is who calls a verb. A face establishes it; a verb's input never does.
type Caller struct {
	Is Audience
	// Name is the seat's, or [spec.Operator].
	Name string
	// Run is a seat's run, and Turn the latest turn of that run.
	Run  string
	Turn int64
	// Watch, if set, is shown the events of a turn that the caller waits for.
	Watch func(state.Event)
}

// Operator returns the caller at the command line.
func Operator() Caller { return Caller{Is: Operators, Name: spec.Operator} }

// Verb is one thing that can be done. Its input's jsonschema tags are what a model reads.
type Verb[In, Out any] struct {
	Name        string
	Description string
	For         Audience
	ReadOnly    bool
	run         func(context.Context, *reconciler.Reconciler, Caller, In) (Out, error)
}

// Call does the verb.
func (v Verb[In, Out]) Call(ctx context.Context, r *reconciler.Reconciler, c Caller, in In) (out Out, err error) {
	if v.For&c.Is == 0 {
		return out, v.Refusal(c.Is)
	}
	return v.run(ctx, r, c, in)
}

// Refusal tells a caller for whom the verb is not what to do instead.
func (v Verb[In, Out]) Refusal(to Audience) error {
	if to == Seats {
		return fmt.Errorf("only the operator can use %s: ask for it with a message to %q", v.Name, spec.Operator)
	}
	return fmt.Errorf("%s is for seats, from inside a run", v.Name)
}

// Tool is a verb of any type, as MCP sees it.
type Tool interface {
	// AddTo offers the verb on a server, if it is for the server's caller.
	AddTo(server *mcp.Server, r *reconciler.Reconciler, caller func() Caller)
}

// AddTo implements [Tool].
func (v Verb[In, Out]) AddTo(server *mcp.Server, r *reconciler.Reconciler, caller func() Caller) {
	if v.For&caller().Is == 0 {
		return
	}
	tool := &mcp.Tool{Name: v.Name, Description: v.Description, Annotations: &mcp.ToolAnnotations{ReadOnlyHint: v.ReadOnly}}
	// With no type for the output, the SDK neither lists nor checks a schema that no model needs.
	mcp.AddTool(server, tool, func(ctx context.Context, _ *mcp.CallToolRequest, in In) (*mcp.CallToolResult, any, error) {
		out, err := v.Call(ctx, r, caller(), in)
		if err != nil {
			return nil, nil, err
		}
		text, err := json.Marshal(out)
		return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: string(text)}}}, nil, err
	})
}

// None is the input of a verb that takes none.
type None struct{}

// Status reports on the organisation.
func Status() Verb[None, reconciler.Status] {
	return Verb[None, reconciler.Status]{
		Name: "status", For: Anyone, ReadOnly: true,
		Description: "List the organisation's seats, whom each reports to, what it is doing and what it has spent.",
		run: func(ctx context.Context, r *reconciler.Reconciler, _ Caller, _ None) (reconciler.Status, error) {
			return r.Status(ctx)
		},
	}
}
