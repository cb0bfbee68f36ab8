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
	// shown is the same, by model.
	shown map[string]host.Tokens
	// context is the size of the holder's latest call, and model and window its model's.
	context, window int64
	model           string
}

func newMeter() meter { return meter{calls: map[string]host.Tokens{}, shown: map[string]host.Tokens{}} }

// call reports what is new in a message's usage.
func (m *meter) call(out *host.Output, msg message, holders bool) {
	used, before := host.Tokens(msg.Usage), m.calls[msg.ID]
	news := used.Beyond(before)
	m.calls[msg.ID], m.shown[msg.Model] = before.Plus(news), m.shown[msg.Model].Plus(news)
	out.Tokens(msg.Model, news)
	if holders {
		m.context, m.model = used.Total(), msg.Model
		out.Context(m.context, min(m.window, compactWindow))
	}
}

// settle reports what a turn spent beyond what its calls showed, and then its dollars.
func (m *meter) settle(out *host.Output, spent map[string]modelUsage) {
	unpriced, unshown := m.unpriced(spent), m.unshown(spent)
	for _, model := range slices.Sorted(maps.Keys(spent)) {
		s := spent[model]
		out.Tokens(model, unshown[model])
		if s.priced() {
			out.Usage(&host.Usage{Model: model, Usd: &s.USD, Unpriced: unpriced})
		}
		if s.Window != m.window && strings.HasPrefix(model, m.model) {
			m.window = s.Window
			out.Context(m.context, min(m.window, compactWindow))
		}
	}
	clear(m.calls)
	clear(m.shown)
}

// callName returns what a model of the turn's result is usually named in its calls: without a suffix such as "[1m]".
func callName(model string) string {
	name, _, _ := strings.Cut(model, "[")
	return name
}

// unshown returns each model's tokens that no call showed. A model may be named otherwise
// in its calls, so what is left of those counts against any.
func (m *meter) unshown(spent map[string]modelUsage) map[string]host.Tokens {
	models, left, rest := slices.Sorted(maps.Keys(spent)), maps.Clone(m.shown), map[string]host.Tokens{}
	for _, model := range models {
		all, name := spent[model].tokens(), callName(model)
		rest[model], left[name] = all.Beyond(left[name]), left[name].Beyond(all)
	}
	var stray host.Tokens
	for _, tokens := range left {
		stray = stray.Plus(tokens)
	}
	for _, model := range models {
		rest[model], stray = rest[model].Beyond(stray), stray.Beyond(rest[model])
	}
	return rest
}

// unpriced returns the names under which tokens are reported that the turn's dollars may leave out.
func (m *meter) unpriced(spent map[string]modelUsage) (names []string) {
	unmatched := maps.Clone(m.shown)
	for model, s := range spent {
		if s.priced() {
			delete(unmatched, callName(model))
		} else {
			names = append(names, model)
		}
	}
	if len(names) == 0 {
		return nil
	}
	return slices.Compact(slices.Sorted(slices.Values(slices.AppendSeq(names, maps.Keys(unmatched)))))
}
