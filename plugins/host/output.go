package host

import (
	"io"
	"strings"
	"sync"
	"unicode/utf8"

	"corpus/plugins/hostpb"
)

// maxPiece is the most text in one event. Longer text is split, and the input or
// output of a tool is cut.
const maxPiece = 256 << 10

// Output carries a run's events to corpus. It is safe for concurrent use, and mends
// text that is not UTF-8.
type Output struct {
	agent string
	sink  *sink
}

// sink is what an Output shares with those of its subagents.
type sink struct {
	mu     sync.Mutex
	send   func(*hostpb.Event)
	ready  *hostpb.Ready
	opened bool
	// midLine is set while the holder's answer so far lacks a final newline.
	midLine bool
	exited  chan *hostpb.Failure
}

// NewOutput returns an output that hands each event to send, one at a time. [Serve]
// makes its own; this is for a host's tests.
func NewOutput(send func(*hostpb.Event)) *Output {
	return &Output{sink: &sink{send: send, ready: &hostpb.Ready{}, exited: make(chan *hostpb.Failure, 1)}}
}

// Discard returns an output that drops every event, as a probe wants.
func Discard() *Output { return NewOutput(func(*hostpb.Event) {}) }

// Agent returns an output whose events are attributed to the named subagent, or to
// the holder if the name is empty.
func (o *Output) Agent(name string) *Output { return &Output{agent: valid(name), sink: o.sink} }

func (o *Output) emit(event *hostpb.Event) {
	event.Agent = o.agent
	o.sink.mu.Lock()
	defer o.sink.mu.Unlock()
	if text := event.GetText(); o.agent == "" && text != "" || event.GetTurnEnd() != nil {
		o.sink.midLine = text != "" && !strings.HasSuffix(text, "\n")
	}
	o.sink.send(event)
}

// Session reports the id that resumes this conversation and the model in use. Call
// it from Open, and again if either changes.
func (o *Output) Session(id, model string) {
	o.sink.mu.Lock()
	defer o.sink.mu.Unlock()
	changed := o.sink.ready.GetSession() != id || o.sink.ready.GetModel() != model
	if o.sink.ready = (&hostpb.Ready{Session: valid(id), Model: valid(model)}); o.sink.opened && changed {
		o.sink.send(&hostpb.Event{Event: &hostpb.Event_Ready{Ready: o.sink.ready}})
	}
}

// open tells corpus that the agent can take a turn.
func (o *Output) open() {
	o.sink.mu.Lock()
	defer o.sink.mu.Unlock()
	o.sink.opened = true
	o.sink.send(&hostpb.Event{Event: &hostpb.Event_Ready{Ready: o.sink.ready}})
}

// Text sends the next piece of the answer.
func (o *Output) Text(text string) {
	pieces(text, func(piece string) { o.emit(&hostpb.Event{Event: &hostpb.Event_Text{Text: piece}}) })
}

// Break ends the line that the holder's answer is on, if any. Call it before each of
// the model's messages, or the second would run on from the first.
func (o *Output) Break() {
	o.sink.mu.Lock()
	midLine := o.sink.midLine
	o.sink.mu.Unlock()
	if midLine && o.agent == "" {
		o.Text("\n")
	}
}

// Thought sends the next piece of the model's reasoning.
func (o *Output) Thought(text string) {
	pieces(text, func(piece string) { o.emit(&hostpb.Event{Event: &hostpb.Event_Thought{Thought: piece}}) })
}

// Log sends a diagnostic for the transcript.
func (o *Output) Log(text string) {
	pieces(text, func(piece string) { o.emit(&hostpb.Event{Event: &hostpb.Event_Log{Log: piece}}) })
}

// Logger returns a writer, such as for a program's stderr, that calls [Output.Log].
func (o *Output) Logger() io.Writer { return logger{o} }

type logger struct{ out *Output }

func (l logger) Write(p []byte) (int, error) {
	l.out.Log(string(p))
	return len(p), nil
}

// ToolCall reports that the agent has begun to use a tool.
func (o *Output) ToolCall(id, name, input string) {
	o.emit(&hostpb.Event{Event: &hostpb.Event_ToolCall{ToolCall: &hostpb.ToolCall{Id: cut(id), Name: cut(name), Input: cut(input)}}})
}

// ToolResult reports how a tool call ended.
func (o *Output) ToolResult(id, output string, failed bool) {
	o.emit(&hostpb.Event{Event: &hostpb.Event_ToolResult{ToolResult: &hostpb.ToolResult{Id: cut(id), Output: cut(output), Failed: failed}}})
}

// Denied reports a tool call that the seat's tools do not allow.
func (o *Output) Denied(name, input string) {
	o.emit(&hostpb.Event{Event: &hostpb.Event_Denied{Denied: &hostpb.ToolCall{Name: cut(name), Input: cut(input)}}})
}

// Usage reports spend since the last report. Send it as soon as it is known: it is
// what lets a budget stop a turn.
func (o *Output) Usage(usage *Usage) { o.emit(&hostpb.Event{Event: &hostpb.Event_Usage{Usage: usage}}) }

// Context reports how many of the conversation's tokens are used. It does nothing while
// the size is unknown, which is zero.
func (o *Output) Context(used, size int64) {
	if size > 0 {
		o.emit(&hostpb.Event{Event: &hostpb.Event_Context{Context: &hostpb.ContextUse{Used: used, Size: size}}})
	}
}

// Quota reports how much of a subscription's allowance is gone.
func (o *Output) Quota(quota *hostpb.Quota) {
	o.emit(&hostpb.Event{Event: &hostpb.Event_Quota{Quota: quota}})
}

// Exited reports that the agent has gone without being closed. It ends the run,
// after the turn in progress has returned.
func (o *Output) Exited(cause error) {
	Offer(o.sink.exited, failure(cause))
}

func valid(text string) string { return strings.ToValidUTF8(text, "\uFFFD") }

// split returns the first piece of text, ending between characters, and the rest.
func split(text string) (piece, rest string) {
	end := min(len(text), maxPiece)
	for i := 0; i < utf8.UTFMax && end < len(text) && !utf8.RuneStart(text[end]); i++ {
		end--
	}
	return valid(text[:end]), text[end:]
}

func pieces(text string, send func(string)) {
	for text != "" {
		var piece string
		piece, text = split(text)
		send(piece)
	}
}

func cut(text string) string {
	piece, rest := split(text)
	if rest != "" {
		piece += "…"
	}
	return piece
}
