package main

import (
	"maps"
	"slices"
	"strings"

	"corpus/plugins/host"
)

// meter reports each token once: as its call ends if the program shows it then, and
// otherwise when the turn ends. Only then does the program give dollars, a subagent's
// output and its own side calls. Its running totals are not used, since a kill sets them back.
type meter struct {
	// calls is what has been reported in this turn, by message.
	calls map[string]host.Tokens
	// context is the size of the holder's latest call, and model and window its model's.
	context, window int64
	model           string
}

func newMeter() meter { return meter{calls: map[string]host.Tokens{}} }

// call reports what is new in a message's usage.
func (m *meter) call(out *host.Output, msg message, holders bool) {
	used, before := host.Tokens(msg.Usage), m.calls[msg.ID]
	m.calls[msg.ID] = before.Max(used)
	out.Tokens(msg.Model, used.Beyond(before))
	if holders {
		m.context, m.model = used.Total(), msg.Model
		out.Context(m.context, min(m.window, compactWindow))
	}
}

// settle reports what a turn spent beyond what its calls showed. A model may be named
// differently in the two, so what was reported counts against any.
func (m *meter) settle(out *host.Output, spent map[string]modelUsage) {
	var reported host.Tokens
	for _, u := range m.calls {
		reported = reported.Plus(u)
	}
	clear(m.calls)
	// Dollars replace all that corpus has estimated for a turn, so a side call's alone would
	// make the holder's calls free. The roster's prices then stand for the whole turn.
	priced := true
	for model, s := range spent {
		priced = priced && (s.priced() || !strings.HasPrefix(model, m.model))
	}
	for _, model := range slices.Sorted(maps.Keys(spent)) {
		s := spent[model]
		all := host.Tokens{Input: s.Input, Output: s.Output, CacheRead: s.CacheRead, CacheWrite: s.CacheWrite}
		out.Tokens(model, all.Beyond(reported))
		reported = reported.Beyond(all)
		if priced && s.priced() {
			out.Usage(&host.Usage{Model: model, Usd: &s.USD})
		}
		if s.Window != m.window && strings.HasPrefix(model, m.model) {
			m.window = s.Window
			out.Context(m.context, min(m.window, compactWindow))
		}
	}
}
