package lab

import (
	"fmt"
	"slices"
	"strings"

	"corpus/internal/paired"
	"corpus/spec"
	"corpus/state"
)

// conclude records the results, the integrity review and the recommendation.
func (c campaign) conclude(tx *state.Tx) {
	review := c.review(tx)
	found := c.results(len(review.Earlier))
	results.Add(tx, c.ID, "", found)
	reviews.Add(tx, c.ID, "", review)
	recommendations.Add(tx, c.ID, "", recommend(found.Test, review, c.MinEffect))
}

func (c campaign) pairs(name string) (pairs []paired.Pair, cost state.Spend) {
	for repetition := 1; repetition <= c.Repetitions; repetition++ {
		baseline, candidate := c.evidence[Trial{name, repetition, BaselineArm}], c.evidence[Trial{name, repetition, CandidateArm}]
		pairs, cost = append(pairs, paired.Pair{Baseline: baseline.Scores, Candidate: candidate.Scores}), cost.Plus(baseline.Cost).Plus(candidate.Cost)
	}
	return pairs, cost
}

func (c campaign) results(earlier int) (r Results) {
	var deciding []paired.Case
	for _, name := range slices.Concat(c.cases(true), c.cases(false)) {
		pairs, cost := c.pairs(name)
		result, means := CaseResult{Name: name, HeldOut: c.Cases[name].HeldOut, Cost: cost}, paired.Average(pairs, c.weights())
		if means.Pairs > 0 {
			result.Means = &means
		}
		if r.Cases = append(r.Cases, result); result.HeldOut {
			deciding = append(deciding, means)
		}
	}
	r.Test = paired.Compare(deciding, c.MinEffect, earlier)
	return r
}

func recommend(t paired.Test, review Integrity, minEffect float64) Recommendation {
	if len(review.Blockers) > 0 {
		return Recommendation{paired.Inconclusive, "the integrity review vetoes it: " + review.Blockers[0]}
	}
	measured := fmt.Sprintf("the score changed by %+.3f over %d held-out cases", t.Effect, t.Cases)
	test := fmt.Sprintf("p = %.2g, threshold %.2g, attempt %d on these cases", t.P, t.Threshold, len(review.Earlier)+1)
	switch t.Verdict {
	case paired.Promote:
		return Recommendation{t.Verdict, fmt.Sprintf("%s (%s)", measured, test)}
	case paired.Retain:
		return Recommendation{t.Verdict, fmt.Sprintf("%s, which falls short of the %g worth having (p = %.2g)", measured, minEffect, t.PShort)}
	default:
		return Recommendation{t.Verdict, fmt.Sprintf("%s, which neither shows a gain of %g nor rules one out (%s)", measured, minEffect, test)}
	}
}

// review checks whether the results can be believed.
func (c campaign) review(tx *state.Tx) Integrity {
	r := c.preview(tx)
	if r.Blockers = append(r.Blockers, c.leaks(tx)...); len(r.Blockers) == 0 {
		r.Blockers = append(append(r.Blockers, c.gaps()...), c.drift()...)
	}
	return r
}

// preview is the part of the review that can be shown before the trials.
func (c campaign) preview(tx *state.Tx) Integrity {
	r := Integrity{Blockers: []string{}, Notes: []string{}, Earlier: c.earlier(tx)}
	if need, have := paired.FewestCases(len(r.Earlier)), len(c.cases(true)); have < need {
		r.Notes = append(r.Notes, fmt.Sprintf("%d held-out cases can never promote, however often they are repeated: it takes %d", have, need))
	}
	if c.Committed {
		r.Notes = append(r.Notes, "the campaign's file is in git, where any seat can read its cases")
	}
	return r
}

// gaps returns the blockers that come of missing trials and scores. Leaving a pair
// out is fair only if that is rare, and is not the candidate's way of failing.
func (c campaign) gaps() (blockers []string) {
	const mostMissing = 0.2
	total, incomplete, untried, unscored := 0, 0, 0, map[Arm]int{}
	for _, trial := range c.Order {
		e, tried := c.evidence[trial]
		if _, scored := e.Scores.Weighted(c.weights()); c.Cases[trial.Case].HeldOut && !tried {
			untried++
		} else if c.Cases[trial.Case].HeldOut && !scored {
			unscored[trial.Arm]++
		}
	}
	if untried > 0 {
		return []string{fmt.Sprintf("the budget ran out with %d held-out trials still to run", untried)}
	}
	for _, name := range c.cases(true) {
		pairs, _ := c.pairs(name)
		total, incomplete = total+len(pairs), incomplete+len(pairs)-paired.Average(pairs, c.weights()).Pairs
	}
	if float64(incomplete) > mostMissing*float64(total) {
		blockers = append(blockers, fmt.Sprintf("%d of %d held-out pairs lack a score", incomplete, total))
	}
	if excess := unscored[CandidateArm] - unscored[BaselineArm]; float64(excess) > max(1, mostMissing/4*float64(total)) {
		blockers = append(blockers, fmt.Sprintf("the candidate lacks a score in %d trials, and the baseline in only %d", unscored[CandidateArm], unscored[BaselineArm]))
	}
	return blockers
}

// drift returns the blockers that come of trials that did not run alike.
func (c campaign) drift() (blockers []string) {
	models, changed := map[string]bool{}, 0
	for _, e := range c.evidence {
		if e.Model != "" && e.Status == state.Done {
			models[e.Model] = true
		}
		if e.Environment != c.Environment {
			changed++
		}
	}
	if len(models) > 1 {
		blockers = append(blockers, "the trials ran on different models: "+strings.Join(spec.Names(models), ", "))
	}
	if changed > 0 {
		blockers = append(blockers, fmt.Sprintf("a seat, host or squad was changed during %d trials", changed))
	}
	return blockers
}
