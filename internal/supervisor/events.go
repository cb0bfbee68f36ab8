package supervisor

import (
	"context"
	"errors"
	"math"
	"time"

	"corpus/internal/proc"
	"corpus/plugins/hostpb"
	"corpus/reconciler"
	"corpus/state"
)

// send gives the host an order. If the host has gone, its events end and say so.
func (s *supervisor) send(order *hostpb.Order) { _ = s.stream.Send(order) }

func receive(stream hostpb.Host_RunClient) <-chan *hostpb.Event {
	events := make(chan *hostpb.Event, 16)
	go func() {
		defer close(events)
		for {
			event, err := stream.Recv()
			if err != nil {
				return
			}
			events <- event
		}
	}()
	return events
}

// news is why [supervisor.await] returned. The zero value says only to look again.
type news struct {
	timeout bool
	kind    state.EventKind
	detail  state.Detail
}

// await journals the host's events until something happens that calls for a decision.
func (s *supervisor) await(ctx context.Context, deadline <-chan time.Time) news {
	for {
		select {
		case <-deadline:
			return news{timeout: true}
		case <-s.pokes:
			return news{}
		case <-s.term:
			s.term, s.terminated = nil, true
			return news{}
		case <-s.children:
			proc.ReapAdopted(s.plugin.Process.PID)
		case <-s.journal.due:
			if err := s.journal.flush(ctx); err != nil {
				s.lose(failed(err))
				return news{}
			}
			if s.unweighed {
				s.weigh(ctx)
				return news{}
			}
		case event, open := <-s.events:
			if !open {
				s.events = nil
				s.lose(failed(s.plugin.Explain(errors.New("its host plugin ended"))))
				return news{}
			}
			if what, notable := s.take(ctx, event); notable {
				return what
			}
		}
	}
}

// lose notes that the run cannot go on. The first cause stands.
func (s *supervisor) lose(how state.Detail) {
	if s.gone == nil {
		s.gone = &how
	}
}

// take deals with one event, and reports whether it calls for a decision.
func (s *supervisor) take(ctx context.Context, event *hostpb.Event) (news, bool) {
	kind, detail := translate(event, s.r.Now())
	switch kind {
	case "":
		return news{}, false
	case state.EventExit:
		s.lose(detail)
	case state.EventTurnEnd:
	case state.EventUsage:
		// A commit for each would fall ever further behind a flood, and so would the budget.
		if time.Since(s.weighed) < batchWindow {
			s.journal.addUsage(detail)
			s.unweighed = true
			return news{}, false
		}
		fallthrough
	case state.EventReady, state.EventQuota:
		if err := s.journal.report(ctx, kind, detail); err != nil {
			s.lose(failed(err))
		} else if kind != state.EventReady || s.unweighed {
			s.weigh(ctx)
		}
	default:
		before := s.journal.overflowed()
		s.journal.add(kind, detail)
		return news{}, s.journal.overflowed() != before
	}
	return news{kind: kind, detail: detail}, true
}

// weigh acts on spend that has just been reported, which may have reached a limit.
func (s *supervisor) weigh(ctx context.Context) {
	s.tend(ctx)
	s.weighed, s.unweighed = time.Now(), false
}

// translate turns the protocol's event into the transcript's. The kind is empty for
// one that this version does not know.
func translate(event *hostpb.Event, now time.Time) (kind state.EventKind, d state.Detail) {
	switch e := event.GetEvent().(type) {
	case *hostpb.Event_Ready:
		kind, d = state.EventReady, state.Detail{Name: e.Ready.GetModel(), Ref: e.Ready.GetSession()}
	case *hostpb.Event_Text:
		kind, d = state.EventText, state.Detail{Text: e.Text}
	case *hostpb.Event_Thought:
		kind, d = state.EventThought, state.Detail{Text: e.Thought}
	case *hostpb.Event_Log:
		kind, d = state.EventLog, state.Detail{Text: e.Log}
	case *hostpb.Event_ToolCall:
		kind, d = state.EventToolCall, state.Detail{Ref: e.ToolCall.GetId(), Name: e.ToolCall.GetName(), Text: e.ToolCall.GetInput()}
	case *hostpb.Event_Denied:
		kind, d = state.EventDenied, state.Detail{Name: e.Denied.GetName(), Text: e.Denied.GetInput()}
	case *hostpb.Event_ToolResult:
		kind, d = state.EventToolResult, state.Detail{Ref: e.ToolResult.GetId(), Text: e.ToolResult.GetOutput(), Outcome: state.OutcomeOK}
		if e.ToolResult.GetFailed() {
			d.Outcome = state.OutcomeFailed
		}
	case *hostpb.Event_Usage:
		kind, d = state.EventUsage, state.Detail{Name: e.Usage.GetModel(), Usage: usage(e.Usage)}
	case *hostpb.Event_Context:
		kind, d = state.EventContext, state.Detail{Share: share(float64(e.Context.GetUsed()) / float64(e.Context.GetSize()))}
	case *hostpb.Event_Quota:
		kind, d = state.EventQuota, state.Detail{Share: share(e.Quota.GetUsed())}
		if resets := e.Quota.GetResetsUnix(); resets > now.Unix() && resets < now.Add(reconciler.MaxWait).Unix() {
			d.Until = time.Unix(resets, 0)
		}
	case *hostpb.Event_TurnEnd:
		kind, d = state.EventTurnEnd, outcome(e.TurnEnd.GetFailure(), now)
	case *hostpb.Event_Exit:
		kind, d = state.EventExit, outcome(e.Exit, now)
	}
	d.Agent = event.GetAgent()
	return kind, d
}

// The bounds on what a host reports. They keep nonsense from overflowing a sum, and
// a negative figure from buying spend back.
const (
	maxTokens = 1e12
	maxUSD    = 1e6
)

func share(x float64) float64 {
	if math.IsNaN(x) || math.IsInf(x, 0) {
		return 0
	}
	return min(max(x, 0), 1)
}

func usage(u *hostpb.Usage) *state.Usage {
	count := func(n int64) int64 { return min(max(n, 0), maxTokens) }
	used := &state.Usage{Input: count(u.GetInput()), Output: count(u.GetOutput()), CacheRead: count(u.GetCacheRead()), CacheWrite: count(u.GetCacheWrite())}
	if u != nil && u.Usd != nil && u.GetUsd() >= 0 {
		used.USD, used.Unpriced = new(min(u.GetUsd(), maxUSD)), u.GetUnpriced()
	}
	return used
}

func outcome(f *hostpb.Failure, now time.Time) state.Detail {
	if f == nil {
		return state.Detail{Outcome: state.OutcomeOK}
	}
	d := state.Detail{Outcome: state.OutcomeFailed, Text: f.GetMessage()}
	switch f.GetKind() {
	case hostpb.Failure_INTERRUPTED:
		d.Outcome = state.OutcomeInterrupted
	case hostpb.Failure_RATE_LIMITED:
		if d.Outcome = state.OutcomeRateLimited; f.RetryAfter() > 0 {
			d.Until = now.Add(min(max(f.RetryAfter(), time.Second), reconciler.MaxWait))
		}
	case hostpb.Failure_LOGIN_EXPIRED:
		d.Outcome = state.OutcomeLoginExpired
	case hostpb.Failure_PROGRAM_MISSING:
		d.Outcome = state.OutcomeMissing
	case hostpb.Failure_SESSION_LOST:
		d.Outcome = state.OutcomeSessionLost
	case hostpb.Failure_SPEND_CAP:
		d.Outcome = state.OutcomeSpendCap
	case hostpb.Failure_FAILED:
	}
	return d
}
