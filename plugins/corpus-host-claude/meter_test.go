package main

import (
	"fmt"
	"maps"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"corpus/plugins/host"
	"corpus/plugins/hostpb"
)

// However a turn's calls are shown as they happen (whole, in part, twice or not at all),
// each token and dollar is reported once.
func TestMeterCountsOnce(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var got, want host.Tokens
		var gotUSD, wantUSD float64
		out, m := host.NewOutput(func(e *hostpb.Event) {
			u := e.GetUsage()
			got, gotUSD = got.Plus(host.Tokens{Input: u.GetInput(), Output: u.GetOutput(), CacheRead: u.GetCacheRead()}), gotUSD+u.GetUsd()
		}), newMeter()
		naming := rapid.SampledFrom([]string{"%s", "%s[1m]", "gateway/%s"}).Draw(t, "naming")
		for turn := range rapid.IntRange(1, 3).Draw(t, "turns") {
			spent := map[string]modelUsage{}
			for call := range rapid.IntRange(0, 5).Draw(t, "calls") {
				count, model := rapid.Int64Range(1, 1000), rapid.SampledFrom([]string{"large", "small"}).Draw(t, "model")
				whole := usage{Input: count.Draw(t, "input"), Output: count.Draw(t, "output"), CacheRead: count.Draw(t, "cached")}
				opening := whole
				opening.Output = 1
				for _, shown := range rapid.SliceOfN(rapid.SampledFrom([]usage{opening, whole}), 0, 3).Draw(t, "shown") {
					m.call(out, message{ID: fmt.Sprint(turn, call), Model: model, Usage: shown}, true)
				}
				s := spent[fmt.Sprintf(naming, model)]
				spent[fmt.Sprintf(naming, model)] = modelUsage{Input: s.Input + whole.Input, Output: s.Output + whole.Output, CacheRead: s.CacheRead + whole.CacheRead, USD: s.USD + 0.25}
				want, wantUSD = want.Plus(host.Tokens(whole)), wantUSD+0.25
			}
			m.settle(out, spent)
		}
		if got != want || gotUSD != wantUSD {
			t.Fatalf("reported %v and $%v, want %v and $%v", got, gotUSD, want, wantUSD)
		}
	})
}

func TestDollarsLeaveOutAnUnpricedModel(t *testing.T) {
	for _, holders := range []bool{true, false} {
		tokens, usd := map[string]int64{}, 0.0
		out, m := host.NewOutput(func(e *hostpb.Event) {
			u := e.GetUsage()
			tokens[u.GetModel()] += u.GetInput() + u.GetOutput()
			if usd += u.GetUsd(); u.GetUsd() > 0 && !slices.Equal(u.GetUnpriced(), []string{"custom"}) {
				t.Errorf("the dollars leave out %q", u.GetUnpriced())
			}
		}), newMeter()
		m.call(out, message{ID: "1", Model: "large", Usage: usage{Input: 10, Output: 900}}, !holders)
		m.call(out, message{ID: "2", Model: "custom", Usage: usage{Input: 9000, Output: 1}}, holders)
		m.settle(out, map[string]modelUsage{"custom": {Input: 9000, Output: 500, USD: 9, CostBasis: "unknown"}, "large": {Input: 10, Output: 900, USD: 0.25}})
		if want := map[string]int64{"custom": 9500, "large": 910}; !maps.Equal(tokens, want) || usd != 0.25 {
			t.Errorf("reported %v and $%v", tokens, usd)
		}
	}
}
