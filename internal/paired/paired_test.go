package paired

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"pgregory.net/rapid"
)

func TestSignFlipMatchesEnumeration(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		sizes := rapid.SliceOfN(rapid.IntRange(-steps, steps), 0, 10).Draw(t, "differences")
		differences, atLeast := make([]float64, len(sizes)), 0
		for signs := range 1 << len(sizes) {
			swapped := 0 // Swapping cases keeps the sum up if they add up to nothing or less.
			for i, size := range sizes {
				differences[i], swapped = float64(size)/steps, swapped+size*(signs>>i&1)
			}
			if swapped <= 0 {
				atLeast++
			}
		}
		if got, want := signFlip(differences), float64(atLeast)/float64(int(1)<<len(sizes)); got != want {
			t.Fatalf("p is %v, want %v", got, want)
		}
	})
}

func TestAMissingScoreIsNotZero(t *testing.T) {
	weights := []Weight{{"a", 3}, {"b", 1}}
	got := Average([]Pair{
		{Scores{"a": 1, "b": 0}, Scores{"a": 1, "b": 1}},
		{Scores{"a": 0}, Scores{"a": 1, "b": 1}},
		{Scores{"a": 1, "b": 1}, nil},
	}, weights)
	if want := (Case{Pairs: 1, Baseline: 0.75, Candidate: 1}); got != want {
		t.Errorf("the case is %+v, want %+v", got, want)
	}
	if test := Compare([]Case{got, {}}, 0.1, 0); test.Cases != 1 || test.Effect != 0.25 {
		t.Errorf("a case with no pair counted: %+v", test)
	}
}

func TestVerdicts(t *testing.T) {
	for _, c := range []struct {
		cases, earlier int
		gain           float64
		want           Verdict
	}{
		{6, 0, 0.5, Promote}, {6, 0, 0.1, Promote}, {5, 0, 1, Inconclusive}, {6, 1, 0.5, Inconclusive}, {7, 1, 0.5, Promote},
		{20, 0, 0.05, Retain}, {6, 0, 0, Retain}, {6, 0, -0.5, Retain}, {3, 0, -1, Inconclusive}, {0, 0, 0, Inconclusive}, {200, 0, 1, Promote},
	} {
		cases := make([]Case, c.cases)
		for i := range cases {
			cases[i] = Case{Pairs: 1, Candidate: c.gain}
		}
		if got := Compare(cases, 0.1, c.earlier); got.Verdict != c.want || got.Verdict == Promote && c.cases < FewestCases(c.earlier) {
			t.Errorf("%+v: got %+v", c, got)
		}
	}
}

// world is a simulated campaign. Cases differ in how hard they are, and in how well
// each arm happens to suit them, which repeating a case does not average away.
type world struct {
	cases, repetitions, scorers int
	correlated, passFail        bool
	effect                      float64
	attempts                    int
}

func (w world) promotes(random *rand.Rand, earlier int) bool {
	var weights []Weight
	for i := range w.scorers {
		weights = append(weights, Weight{fmt.Sprint(i), float64(1 + i)})
	}
	trial := func(level float64) Scores {
		scores, score := Scores{}, 0.0
		for i, weight := range weights {
			if i == 0 || !w.correlated {
				score = min(1, max(0, level+0.15*random.NormFloat64()))
			}
			if w.passFail {
				score = math.Floor(min(1, score+random.Float64()))
			}
			if random.Float64() > 0.01 { // Now and then a scorer fails.
				scores[weight.Scorer] = score
			}
		}
		return scores
	}
	cases := make([]Case, w.cases)
	for i := range cases {
		ease := 0.2 + 0.4*random.Float64()
		baseline, candidate := ease+0.1*random.NormFloat64(), ease+0.1*random.NormFloat64()+w.effect
		pairs := make([]Pair, w.repetitions)
		for j := range pairs {
			pairs[j] = Pair{trial(baseline), trial(candidate)}
		}
		cases[i] = Average(pairs, weights)
	}
	const minEffect = 0.001 // So small that only the test stands in the way.
	return Compare(cases, minEffect, earlier).Verdict == Promote
}

func TestSimulatedCampaigns(t *testing.T) {
	const campaigns = 1000
	for name, w := range map[string]world{
		"no effect":                     {cases: 20, repetitions: 3, scorers: 2},
		"no effect, correlated scorers": {cases: 20, repetitions: 3, scorers: 5, correlated: true},
		"no effect, 3 cases 10 times":   {cases: 3, repetitions: 10, scorers: 2},
		"no effect, both of those":      {cases: 3, repetitions: 10, scorers: 5, correlated: true},
		"no effect, pass or fail":       {cases: 20, repetitions: 1, scorers: 1, passFail: true},
		"no effect, best of 3 attempts": {cases: 10, repetitions: 1, scorers: 1, attempts: 3},
		"large effect":                  {cases: 20, repetitions: 3, scorers: 2, effect: 0.2},
		"large effect, run once":        {cases: 20, repetitions: 1, scorers: 1, effect: 0.2},
		"large effect, pass or fail":    {cases: 20, repetitions: 3, scorers: 1, passFail: true, effect: 0.35},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			random, promoted := rand.New(rand.NewPCG(1, 2)), 0
			for range campaigns {
				for earlier := range max(w.attempts, 1) {
					if w.promotes(random, earlier) {
						promoted++
						break
					}
				}
			}
			rate := float64(promoted) / campaigns
			if t.Logf("promoted %.1f%%", 100*rate); w.effect == 0 && rate > 0.05 || w.effect > 0 && rate < 0.8 {
				t.Fail()
			}
		})
	}
}
