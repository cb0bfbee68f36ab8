package reconciler

import (
	"bytes"
	"flag"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"corpus/spec"
)

// checkSeeded runs a property on the same few cases every time, unless -rapid.seed is given.
func checkSeeded(t *testing.T, property func(*rapid.T)) {
	t.Helper()
	if flag.Lookup("rapid.seed").Value.String() == "0" {
		_, _ = flag.Set("rapid.seed", "1"), flag.Set("rapid.checks", "40")
	}
	rapid.Check(t, property)
}

func anyRoster() *rapid.Generator[string] {
	return rapid.Custom(func(t *rapid.T) string {
		names := rapid.SliceOfNDistinct(rapid.SampledFrom(strings.Fields("a b c d e")), 0, 4, rapid.ID).Draw(t, "seats")
		var source strings.Builder
		fmt.Fprintf(&source, "org: maxSeats: %d\n", max(1, len(names)+rapid.IntRange(0, 1).Draw(t, "room")))
		for i, name := range names {
			host := rapid.SampledFrom([]string{"h", "i", "j"}).Draw(t, "host")
			fmt.Fprintf(&source, "hosts: %s: {}\nseats: %s: {host: %[1]q, owns: [\"dir%[3]d\"]}\n", host, name, i)
			if lead := rapid.IntRange(-1, i-1).Draw(t, "lead"); lead >= 0 {
				fmt.Fprintf(&source, "seats: %s: reportsTo: %q\n", name, names[lead])
			}
		}
		if len(names) > 0 && rapid.Bool().Draw(t, "main") {
			fmt.Fprintf(&source, "seats: %s: role: \"main\"\n", names[0])
		}
		return source.String()
	})
}

// Whatever part of a plan is confirmed, the organisation stays valid and nothing else is
// applied. Then the rest applies, the plan is empty, and no id has come back.
func TestAnySubsetThenTheRest(t *testing.T) {
	checkSeeded(t, func(rt *rapid.T) {
		g, used := newRig(t, rt), map[string]bool{}
		for _, source := range rapid.SliceOfN(anyRoster(), 2, 4).Draw(rt, "rosters") {
			want := g.roster(source)
			v := g.review(want)
			if again := g.review(want); !bytes.Equal(encode(v), encode(again)) {
				rt.Fatal("equal inputs gave different plans")
			}
			chosen := slices.DeleteFunc(slices.Clone(v.Actions), func(Action) bool { return rapid.Bool().Draw(rt, "skip") })
			_, err := g.Confirm(t.Context(), v, chosen, time.Hour)
			g.must(err)
			part, err := g.Apply(t.Context(), want)
			g.must(err)
			for _, receipt := range part.Receipts {
				if !slices.Contains(ids(chosen), receipt.ID) {
					rt.Fatalf("%s %s was applied unconfirmed", receipt.Kind, receipt.Target)
				}
			}
			if confirmed := g.floor().Roster; len(part.Receipts) > 0 && confirmed.Check().Failed() {
				rt.Fatalf("a subset left an invalid organisation: %v", confirmed.Check())
			}
			for _, receipt := range append(part.Receipts, g.applyAll(want).Receipts...) {
				if used[receipt.ID] {
					rt.Fatalf("the id %s was used twice", receipt.ID)
				}
				used[receipt.ID] = true
			}
			if left := g.planned(want); left != "" {
				rt.Fatalf("after an apply the plan has %s", left)
			}
		}
	})
}

func TestPinsOfOtherPlatformsStay(t *testing.T) {
	t.Parallel()
	host := func(pins map[string]string) spec.Roster {
		return spec.Roster{Hosts: map[string]spec.Host{"h": {Plugin: "p", Pins: pins}}}
	}
	var have Observed
	have.Roster = host(map[string]string{"other": "1", spec.Platform: "2"})
	if actions := planHosts(host(map[string]string{spec.Platform: "2"}), have); len(actions) != 0 {
		t.Errorf("an unchanged binary plans %+v", actions)
	}
	actions := planHosts(host(map[string]string{spec.Platform: "3"}), have)
	if len(actions) != 1 || len(actions[0].Changes) != 1 || !bytes.Contains(actions[0].Content, []byte(`"other":"1"`)) {
		t.Errorf("a changed binary plans %+v", actions)
	}
}
