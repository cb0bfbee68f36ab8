package verb

import (
	"context"
	"errors"

	"corpus/internal/work"
	"corpus/spec"
	"corpus/state"
)

// Terms are the fields of a request that can be revised.
type Terms struct {
	Title    string   `json:"title,omitempty" jsonschema:"one line, which becomes the commit's subject"`
	Text     string   `json:"text,omitempty" jsonschema:"all else that the maker needs to know"`
	DoneWhen string   `json:"doneWhen,omitempty" jsonschema:"what a reviewer can observe once it is done"`
	Scope    []string `json:"scope,omitempty" jsonschema:"what may change: files, folders, globs, FILE.go#Declaration or FILE.md#Heading"`
	Checks   []string `json:"checks,omitempty" jsonschema:"shell commands that must pass, besides the organisation's; only a seat with a shell can add one"`
	Hands    string   `json:"hands,omitempty" jsonschema:"the seat that makes it; by default the builder"`
	Eyes     string   `json:"eyes,omitempty" jsonschema:"the seat that reviews it; by default the reviewer"`
}

func (t Terms) contract() spec.Contract {
	return spec.Contract{Title: t.Title, Text: t.Text, DoneWhen: t.DoneWhen, Scope: t.Scope, Checks: t.Checks}
}

func (t Terms) request() state.Request {
	return state.Request{Contract: state.Contract{Contract: t.contract()}, Hands: t.Hands, Eyes: t.Eyes}
}

// RequestInput is a new request.
type RequestInput struct {
	Terms
	Part  string   `json:"part,omitempty" jsonschema:"the part that it delivers"`
	Needs []string `json:"needs,omitempty" jsonschema:"the parts or requests that must land first"`
}

// RequestAdd adds a request.
func RequestAdd() Verb[RequestInput, state.Request] {
	return changingWork("request_add", "Write the contract for one change; title, doneWhen and scope are required. It starts nothing: use job_start.",
		func(tx *state.Tx, s work.Shop, by work.Actor, in RequestInput) (state.Request, error) {
			request := in.request()
			if request.Part, request.Needs = in.Part, in.Needs; len(in.Scope) == 0 {
				return request, errors.New(`the request has no scope: list what it may change, or "." for everything`)
			}
			return work.AddRequest(tx, by, request, s.Now())
		})
}

// ReviseInput is a change to a request.
type ReviseInput struct {
	WorkID
	Terms
}

// RequestRevise gives a request a new revision.
func RequestRevise() Verb[ReviseInput, state.Request] {
	return changingWork("request_revise", "Replace the given fields of a request that you added. Earlier verdicts no longer count; job_start goes on with a job that had stopped.",
		func(tx *state.Tx, s work.Shop, by work.Actor, in ReviseInput) (state.Request, error) {
			return work.Revise(tx, by, in.ID, spec.Request{Contract: in.contract(), Hands: in.Hands, Eyes: in.Eyes}, s.Now())
		})
}

// Requests is a list of requests.
type Requests struct {
	Requests []state.Request `json:"requests"`
}

// RequestList lists the requests.
func RequestList() Verb[WorkFilter, Requests] {
	return readingWork("request_list", "List the requests.", func(_ context.Context, tx *state.Tx, _ work.Shop, in WorkFilter) (Requests, error) {
		return Requests{append([]state.Request{}, tx.Requests(in.All)...)}, nil
	})
}

// Ready lists the requests that could start.
func Ready() Verb[None, Requests] {
	return readingWork("ready", "List the requests that could start now. It starts none.", func(ctx context.Context, tx *state.Tx, s work.Shop, _ None) (Requests, error) {
		return Requests{append([]state.Request{}, s.Ready(ctx, tx)...)}, nil
	})
}
