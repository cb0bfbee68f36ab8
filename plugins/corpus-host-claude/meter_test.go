package main

import (
	"fmt"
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
				s := spent[model+"[1m]"]
				spent[model+"[1m]"] = modelUsage{Input: s.Input + whole.Input, Output: s.Output + whole.Output, CacheRead: s.CacheRead + whole.CacheRead, USD: s.USD + 0.25}
				want, wantUSD = want.Plus(host.Tokens(whole)), wantUSD+0.25
			}
			m.settle(out, spent)
		}
		if got != want || gotUSD != wantUSD {
			t.Fatalf("reported %v and $%v, want %v and $%v", got, gotUSD, want, wantUSD)
		}
	})
}

func TestSideCallsDollarsDoNotStandForAnUnpricedHolders(t *testing.T) {
	var tokens int64
	out, m := host.NewOutput(func(e *hostpb.Event) {
		u := e.GetUsage()
		if tokens += u.GetInput(); u.GetUsd() != 0 {
			t.Errorf("$%v was reported for %s", u.GetUsd(), u.GetModel())
		}
	}), newMeter()
	m.call(out, message{ID: "1", Model: "private", Usage: usage{Input: 9000}}, true)
	m.settle(out, map[string]modelUsage{"private": {Input: 9000, USD: 9, CostBasis: "unknown"}, "small": {Input: 10, USD: 0.01}})
	if tokens != 9010 {
		t.Errorf("%d tokens were reported", tokens)
	}
}
