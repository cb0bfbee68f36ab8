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
	calls map[string]usage
	// context is the size of the holder's latest call, and model and window its model's.
	context, window int64
	model           string
}

func newMeter() meter { return meter{calls: map[string]usage{}} }

// call reports what is new in a message's usage.
func (m *meter) call(out *host.Output, msg message, holders bool) {
	before := m.calls[msg.ID]
	m.calls[msg.ID] = before.atLeast(msg.Usage)
	if fresh := msg.Usage.less(before); fresh != (usage{}) {
		out.Usage(fresh.of(msg.Model))
	}
	if u := msg.Usage; holders {
		m.context, m.model = u.Input+u.Output+u.CacheRead+u.CacheWrite, msg.Model
		out.Context(m.context, m.window)
	}
}

// settle reports what a turn spent beyond what its calls showed. A model may be named
// differently in the two, so what was reported counts against any.
func (m *meter) settle(out *host.Output, spent map[string]modelUsage) {
	var reported usage
	for _, u := range m.calls {
		reported = usage{reported.Input + u.Input, reported.Output + u.Output, reported.CacheRead + u.CacheRead, reported.CacheWrite + u.CacheWrite}
	}
	clear(m.calls)
	for _, model := range slices.Sorted(maps.Keys(spent)) {
		s := spent[model]
		all := usage{s.Input, s.Output, s.CacheRead, s.CacheWrite}
		rest := all.less(reported).of(model)
		reported = reported.less(all)
		if s.CostBasis != "unknown" { // The program prices an unknown model as its default one.
			rest.Usd = &s.USD
		}
		out.Usage(rest)
		if s.Window != m.window && strings.HasPrefix(model, m.model) {
			m.window = s.Window
			out.Context(m.context, m.window)
		}
	}
}

func (u usage) atLeast(v usage) usage {
	return usage{max(u.Input, v.Input), max(u.Output, v.Output), max(u.CacheRead, v.CacheRead), max(u.CacheWrite, v.CacheWrite)}
}

// less returns what u has beyond v.
func (u usage) less(v usage) usage {
	u = u.atLeast(v)
	return usage{u.Input - v.Input, u.Output - v.Output, u.CacheRead - v.CacheRead, u.CacheWrite - v.CacheWrite}
}

func (u usage) of(model string) *host.Usage {
	return &host.Usage{Model: model, Input: u.Input, Output: u.Output, CacheRead: u.CacheRead, CacheWrite: u.CacheWrite}
}
