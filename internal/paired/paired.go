// Package paired decides, from pairs of trials on the same cases, whether a candidate
// is better than its baseline.
//
// The case is the unit of evidence. Scorers are merged into one score for each trial,
// and repetitions into one difference for each case, so neither can pass for more cases.
package paired

import "math"

// Scores are one trial's, by scorer, each from 0 to 1. A score that is missing has no entry.
type Scores map[string]float64

// Pair is one repetition of a case in both arms.
type Pair struct{ Baseline, Candidate Scores }

// Weight is a scorer's share in a trial's score.
type Weight struct {
	Scorer string
	Weight float64
}

// Weighted returns a trial's one score. It has none unless every scorer gave one.
func (s Scores) Weighted(weights []Weight) (score float64, ok bool) {
	total := 0.0
	for _, w := range weights {
		one, given := s[w.Scorer]
		if !given {
			return 0, false
		}
		score, total = score+w.Weight*one, total+w.Weight
	}
	return score / total, total > 0
}

// Case is the mean of a case's complete pairs.
type Case struct {
	// Pairs counts them. If there is none, the means say nothing.
	Pairs     int     `json:"pairs"`
	Baseline  float64 `json:"baseline"`
	Candidate float64 `json:"candidate"`
}

// Gain is how much better the candidate did.
func (c Case) Gain() float64 { return c.Candidate - c.Baseline }

// Average sums up the repetitions of one case. A pair that lacks a score is left out of both arms.
func Average(pairs []Pair, weights []Weight) (c Case) {
	for _, pair := range pairs {
		baseline, scored := pair.Baseline.Weighted(weights)
		if candidate, both := pair.Candidate.Weighted(weights); scored && both {
			c.Pairs, c.Baseline, c.Candidate = c.Pairs+1, c.Baseline+baseline, c.Candidate+candidate
		}
	}
	if c.Pairs > 0 {
		c.Baseline, c.Candidate = c.Baseline/float64(c.Pairs), c.Candidate/float64(c.Pairs)
	}
	return c
}

// Verdict is what the evidence recommends.
type Verdict string

// The verdicts.
const (
	Promote      Verdict = "promote"
	Retain       Verdict = "retain"
	Inconclusive Verdict = "inconclusive"
)

// risk bounds the chance of ever promoting a candidate that is no better, over all
// attempts on the same cases.
const risk = 0.05

// Threshold returns the largest p that promotes, after some earlier attempts on the
// same cases. The thresholds of all attempts add up to 5%, so trying again buys nothing.
func Threshold(earlier int) float64 { return risk / float64((earlier+1)*(earlier+2)) }

// FewestCases returns the number of cases that could just promote.
func FewestCases(earlier int) int { return int(math.Ceil(-math.Log2(Threshold(earlier)))) }

// Test is the outcome of comparing the arms over cases.
type Test struct {
	Cases int `json:"cases"`
	// Effect is the mean gain.
	Effect float64 `json:"effect"`
	// P is the chance of so large a gain if the arms were alike.
	P         float64 `json:"p"`
	Threshold float64 `json:"threshold"`
	// PShort is the chance of so small a gain if the true one were the least worth having.
	PShort  float64 `json:"pShort"`
	Verdict Verdict `json:"verdict"`
}

// Compare promotes a gain that is both real and worth having, and retains the baseline
// if the gain is shown to fall short of that.
func Compare(cases []Case, minEffect float64, earlier int) Test {
	var gains, shortfalls []float64
	t := Test{Threshold: Threshold(earlier), Verdict: Inconclusive}
	for _, c := range cases {
		if c.Pairs > 0 {
			gains, shortfalls = append(gains, c.Gain()), append(shortfalls, minEffect-c.Gain())
			t.Cases, t.Effect = t.Cases+1, t.Effect+c.Gain()
		}
	}
	t.Effect /= float64(max(t.Cases, 1))
	t.P, t.PShort = signFlip(gains), signFlip(shortfalls)
	const rounding = 1e-9
	if t.P <= t.Threshold && t.Effect >= minEffect-rounding {
		t.Verdict = Promote
	} else if t.PShort <= risk {
		t.Verdict = Retain
	}
	return t
}

// steps is how finely differences are told apart: to a thousandth of the scale.
const steps = 1000

// signFlip is the exact one-sided paired permutation test. It returns the share of all
// 2ⁿ ways of swapping the arms within cases whose sum is at least the one observed.
// It counts them by sum, so it needs neither sampling nor 2ⁿ steps.
func signFlip(differences []float64) (p float64) {
	chance, observed := []float64{1}, 0 // By the sum of the sizes that are given a plus sign.
	for _, difference := range differences {
		size := int(math.Round(math.Abs(difference) * steps))
		if difference > 0 {
			observed += size
		}
		chance = append(chance, make([]float64, size)...)
		for sum := len(chance) - 1; sum >= size; sum-- {
			chance[sum] = (chance[sum] + chance[sum-size]) / 2
		}
		for sum := range size {
			chance[sum] /= 2
		}
	}
	for _, share := range chance[observed:] {
		p += share
	}
	return min(p, 1)
}
