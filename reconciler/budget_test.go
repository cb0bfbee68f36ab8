package reconciler

import (
	"math"
	"strings"
	"testing"
	"time"

	"corpus/spec"
	"corpus/state"
)

func TestLadder(t *testing.T) {
	g := newRig(t, t)
	want := g.roster(`seats: a: {role: "main", budget: usd: 10}`)
	g.applyAll(want)
	for day, step := range []struct {
		usd       float64
		plan      string
		residency spec.Residency
	}{
		{7.99, "", spec.Resident},
		{8, "demote a;", spec.OnWake},
		{9, "demote a;", spec.OnDemand},
		{9, "", spec.OnDemand},
		{1, "", spec.OnDemand}, // This day is clean, but not over.
		{1, "reinstate a;", spec.Resident},
	} {
		g.spend("a", step.usd)
		plan := g.planned(want)
		g.applyAll(want)
		if got := g.floor().Residency("a"); plan != step.plan || got != step.residency || g.planned(want) != "" {
			t.Fatalf("day %d: planned %q and then %q, and it is %s", day, plan, g.planned(want), got)
		}
		g.now = g.now.Add(24 * time.Hour)
	}
}

func TestDeclaringAnotherResidencyEndsADemotion(t *testing.T) {
	g := newRig(t, t)
	want := g.roster(`seats: a: {role: "watch", every: "1h", budget: usd: 10}`)
	g.applyAll(want)
	g.spend("a", 9)
	if reason := g.review(want).Actions[0].Reason; !strings.Contains(reason, "schedule will no longer") {
		t.Error(reason)
	}
	g.applyAll(want)
	g.now = g.now.Add(24 * time.Hour)
	_, err := g.Schedule(t.Context())
	if g.must(err); len(g.queued("a")) > 0 {
		t.Error("a demoted seat's schedule ran")
	}
	g.applyAll(g.roster(`seats: a: {role: "watch", residency: "on-wake", budget: usd: 10}`))
	if got := g.floor().Residency("a"); got != spec.OnWake {
		t.Errorf("it is %s", got)
	}
}

func TestLimitLiftsWhenTheZonesDayEnds(t *testing.T) {
	g := newRig(t, t)
	g.applyAll(g.roster(`seats: a: budget: usd: 1`))
	g.spend("a", 1)
	g.send("a")
	midnight := time.Date(2027, time.March, 24, 23, 0, 0, 0, time.UTC)
	if f := g.step(); len(f.Turns) > 0 || !Decide(f).Next.Equal(midnight) {
		t.Fatalf("over budget: %d turns, and the next look is at %s", len(f.Turns), Decide(f).Next)
	}
	if g.now = midnight; len(g.step().Turns) != 1 {
		t.Error("the waiting message did not start")
	}
}

func TestEstimatesGiveWayToTheHostsDollars(t *testing.T) {
	g := newRig(t, t)
	g.applyAll(g.roster(`hosts: h: prices: m: {input: 1, output: 10, cacheRead: 0.1}, seats: a: model: "m"`))
	g.send("a")
	g.step()
	for _, step := range []struct {
		usage state.Usage
		want  float64
	}{
		{state.Usage{Input: 1e6, Output: 1e5, CacheRead: 1e6, CacheWrite: 1e6}, 3.1},
		{state.Usage{USD: new(2.5)}, 2.5},
		{state.Usage{USD: new(0.5)}, 3},
	} {
		g.emit("a", state.EventUsage, state.Detail{Name: "m-2027", Usage: &step.usage})
		if spent := g.floor().Books.Current[spec.Day].Spent[state.Everyone]; math.Abs(spent.USD-step.want) > 1e-9 || spent.Tokens != 3.1e6 {
			t.Errorf("spent %+v, want $%g", spent, step.want)
		}
	}
}

// An ACP agent tells its dollars as they grow, and the turn's tokens at its end.
func TestTokensThatFollowTheirDollarsAreNotChargedAgain(t *testing.T) {
	g := newRig(t, t)
	g.applyAll(g.roster(`hosts: h: prices: default: {input: 1, output: 1}, seats: a: {}`))
	g.send("a")
	g.step()
	for i, step := range []struct {
		usage state.Usage
		want  float64
	}{
		{state.Usage{USD: new(0.5)}, 0.5},
		{state.Usage{USD: new(0.25)}, 0.75},
		{state.Usage{Input: 1e6}, 0.75},
		{state.Usage{Input: 2e6}, 2.75},
		{state.Usage{USD: new(1.0)}, 1.75},
	} {
		g.emit("a", state.EventUsage, state.Detail{Usage: &step.usage})
		if spent := g.floor().Books.Current[spec.Day].Spent[state.Everyone]; spent.USD != step.want {
			t.Errorf("after report %d: spent %+v, want $%g", i, spent, step.want)
		}
	}
}

func TestAnUnpricedModelsEstimateStands(t *testing.T) {
	g := newRig(t, t)
	g.applyAll(g.roster(`hosts: h: prices: default: {input: 1, output: 1}, seats: a: {}`))
	g.send("a")
	g.step()
	g.emit("a", state.EventUsage, state.Detail{Name: "known", Usage: &state.Usage{Input: 1e6}})
	g.emit("a", state.EventUsage, state.Detail{Name: "custom", Usage: &state.Usage{Input: 2e6}})
	g.emit("a", state.EventUsage, state.Detail{Name: "known", Usage: &state.Usage{USD: new(0.5), Unpriced: []string{"custom"}}})
	if spent := g.floor().Books.Current[spec.Day].Spent[state.Everyone]; spent.USD != 2.5 {
		t.Errorf("spent %+v, want $2.5", spent)
	}
}

func TestSeatsLeaveTheOperatorAShareOfTheQuota(t *testing.T) {
	g := newRig(t, t)
	g.applyAll(g.roster(`hosts: h: quotaShare: 0.5, seats: {a: {}, b: {}}`))
	g.send("a")
	g.send("b")
	g.step()
	for _, share := range []float64{0.49, 0.5} {
		g.emit("a", state.EventQuota, state.Detail{Share: share, Until: g.now.Add(time.Hour)})
		if f := g.floor(); (f.Turns["b"].Cancel != "") != (share == 0.5) || f.Hold("b").Held() != (share == 0.5) {
			t.Errorf("at %g: b's turn is %+v, and its hold %+v", share, f.Turns["b"], f.Hold("b"))
		}
	}
}

func TestSweepTests(t *testing.T) {
	g := newRig(t, t)
	g.applyAll(g.roster(`seats: {
		boss: {role: "main", duty: "Lead.", expires: "2020-01-01"}
		wide: duty: "Fix bugs. Write docs.", narrow: duty: "write  docs!"
		twin1: duty: "Same.", twin2: duty: "Same."
		spent: {duty: "Spend.", budget: usd: 1}
		dated: {duty: "Wait.", expires: "2027-03-23"}, today: {duty: "Last.", expires: "2027-03-24"}
		tied: {duty: "Tend.", whileExists: "legacy"}
		rare: {duty: "Audit.", role: "watch", every: "30d"}
	}`))
	g.spend("spent", 1)
	check := func(want map[string]string) {
		t.Helper()
		swept, err := g.Sweep(t.Context())
		g.must(err)
		for _, seat := range swept.Seats {
			text, named := want[seat.Seat]
			if evidence := strings.Join(seat.Evidence, ";"); named && (seat.Candidate != (text != "") || !strings.Contains(evidence, text)) {
				t.Errorf("%s: got %q, want %q", seat.Seat, evidence, text)
			}
		}
	}
	check(map[string]string{
		"boss": "", "wide": "", "narrow": "those of wide", "twin1": "", "twin2": "those of twin1", "spent": "over budget at the lowest rung",
		"dated": "only until 2027-03-23", "today": "", "tied": "while legacy exists", "rare": "",
	})
	g.now = g.now.Add(15 * 24 * time.Hour)
	g.send("twin1") // Its locker cannot be read, which does not count against it.
	check(map[string]string{"boss": "", "wide": "nothing has been handed", "twin1": "", "rare": ""})
}

func TestAnyRecordOfItsOwnCounts(t *testing.T) {
	g := newRig(t, t)
	g.applyAll(g.roster(`seats: [Name=string]: duty: Name, seats: {maker: {}, judge: {}, finder: {}, silent: {}}`))
	_, err := g.Repair(t.Context())
	g.must(err)
	g.now = g.now.Add(15 * 24 * time.Hour)
	g.write(func(tx *state.Tx) {
		request := tx.SaveRequest(state.Request{}, spec.Contract{Title: "t"}, spec.Operator, g.now)
		tx.SaveJob(state.Job{Request: request.ID, Hands: "maker", Eyes: "judge", Phase: state.JobLanded, Ended: g.now})
		tx.AddFinding(state.Finding{Author: "finder", Text: "t", At: g.now})
	})
	swept, err := g.Sweep(t.Context())
	g.must(err)
	for _, seat := range swept.Seats {
		if strings.Contains(strings.Join(seat.Evidence, ";"), "no practice") != (seat.Seat == "silent") {
			t.Errorf("%s: %q", seat.Seat, seat.Evidence)
		}
	}
}
