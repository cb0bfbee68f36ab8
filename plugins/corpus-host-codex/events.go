package main

import (
	"cmp"
	"encoding/json"
	"sync"

	"corpus/plugins/host"
	"corpus/plugins/hostpb"
)

// events turns the program's messages into corpus's events, and answers its questions.
type events struct {
	out    *host.Output
	permit *host.Permit
	// identify asks who a subagent is, which no message says.
	identify func(thread string)
	// interrupt ends the turn of a subagent that has started after the holder's ended.
	interrupt func(thread, turn string)

	mu sync.Mutex
	// thread is the holder's, and name what resumes it.
	thread, name string
	threads      map[string]*thread
	// items holds those in progress, and whether their text has come in pieces.
	items    map[string]item
	streamed map[string]bool
	limit    window
	refusals int
	ended    chan error
	hopeless chan error
}

// thread is the holder's conversation or a subagent's.
type thread struct {
	out   *host.Output
	model string
	// member is set for a subagent from the squad.
	member *hostpb.Agent
	// turn is the one in progress. Until ran is set, usage is a resumed thread's past.
	turn  string
	ran   bool
	total *tokens
}

func newEvents(out *host.Output, permit *host.Permit) *events {
	return &events{out: out, permit: permit, threads: map[string]*thread{}, items: map[string]item{}, streamed: map[string]bool{}}
}

func (e *events) of(id string) *thread {
	if e.threads[id] == nil {
		e.threads[id] = &thread{out: e.out.Agent("subagent")}
	}
	return e.threads[id]
}

func (e *events) opened(id, name, model string) {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.thread, e.name = id, name
	e.of(id).out, e.of(id).model = e.out, model
}

// beginTurn returns where the next turn's outcome will come, and a reason not to wait for it.
func (e *events) beginTurn() (ended, hopeless <-chan error) {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.ended, e.hopeless, e.refusals = make(chan error, 1), make(chan error, 1), 0
	clear(e.items)
	clear(e.streamed)
	return e.ended, e.hopeless
}

// busy returns each thread, with its turn in progress if it has one.
func (e *events) busy() map[string]string {
	e.mu.Lock()
	defer e.mu.Unlock()
	turns := map[string]string{}
	for id, t := range e.threads {
		turns[id] = t.turn
	}
	return turns
}

func (e *events) handle(method string, raw json.RawMessage, request bool) host.Object {
	var p params
	_ = json.Unmarshal(raw, &p) // A field of an unexpected type is skipped.
	e.mu.Lock()
	defer e.mu.Unlock()
	switch {
	case request:
		return e.answer(method, p)
	case method == "account/rateLimits/updated":
		if fullest := p.RateLimits.fullest(); fullest != nil {
			e.limit = *fullest
			e.out.Quota(&hostpb.Quota{Used: fullest.UsedPercent / 100, ResetsUnix: fullest.ResetsAt})
		}
	case p.ThreadID != "":
		e.take(method, p, e.of(p.ThreadID))
	}
	return nil
}

func (e *events) take(method string, p params, t *thread) {
	holders := p.ThreadID == e.thread
	switch method {
	case "turn/started":
		if t.turn, t.ran = p.Turn.ID, true; holders {
			e.out.Session(e.name, t.model)
		} else if e.of(e.thread).turn == "" {
			go e.interrupt(p.ThreadID, t.turn)
		}
	case "turn/completed":
		if t.turn = ""; holders {
			host.Offer(e.ended, e.outcome(p))
		}
	case "model/rerouted":
		if t.model = p.ToModel; holders {
			e.out.Session(e.name, t.model)
		}
	case "item/agentMessage/delta":
		e.streamed[p.ItemID] = true
		t.out.Text(p.Delta)
	case "item/reasoning/summaryTextDelta", "item/reasoning/textDelta":
		t.out.Thought(p.Delta)
	case "item/started":
		e.itemStarted(p.Item, t)
	case "item/completed":
		e.itemCompleted(p.Item, t)
	case "thread/tokenUsage/updated":
		if t.count(p.TokenUsage); holders && t.ran {
			e.refusals = 0
			t.out.Context(p.TokenUsage.Last.Input+p.TokenUsage.Last.Output, p.TokenUsage.Window)
		}
	case "error":
		t.out.Log(p.Error.text() + "\n")
		e.retrying(p)
	case "warning":
		t.out.Log(p.Message + "\n")
	}
}

// count reports the growth of a thread's total. The same total can come twice, and a
// subagent's can begin with its parent's.
func (t *thread) count(u tokenUsage) {
	spent := u.Last.split()
	if t.total != nil {
		spent = u.Total.split().Beyond(t.total.split())
	}
	if t.total = &u.Total; t.ran {
		t.out.Tokens(t.model, spent)
	}
}

func (e *events) itemStarted(i item, t *thread) {
	e.items[i.ID] = i
	if name, input := i.call(); name != "" {
		t.out.ToolCall(i.ID, name, input)
	} else if i.Type == "agentMessage" {
		t.out.Break()
	}
	e.meet(i, t)
}

func (e *events) itemCompleted(i item, t *thread) {
	if name, _ := i.call(); name != "" {
		t.out.ToolResult(i.ID, i.result(), i.Status == "failed" || i.Status == "declined")
	} else if i.Type == "agentMessage" && !e.streamed[i.ID] {
		t.out.Text(i.Text)
	}
	delete(e.items, i.ID)
	e.meet(i, t)
}

// meet learns of the subagents that an item names.
func (e *events) meet(i item, parent *thread) {
	for _, id := range append(i.Receivers, i.AgentThread) {
		if id != "" && e.of(id).model == "" {
			e.of(id).model = cmp.Or(i.Model, parent.model)
			go e.identify(id)
		}
	}
}

// named records which of the squad's agents a thread is.
func (e *events) named(id string, member *hostpb.Agent) {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.of(id).out, e.of(id).member = e.out.Agent(member.GetName()), member
}
