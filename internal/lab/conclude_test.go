package lab

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"corpus/internal/paired"
	"corpus/spec"
	"corpus/state"
)

// won returns a campaign of 20 held-out cases that the candidate wins, and an open one that it loses.
func won() campaign {
	c := campaign{evidence: map[Trial]Evidence{}}
	c.Repetitions, c.MinEffect, c.Scorers, c.Cases = 1, 0.1, map[string]spec.Scorer{"s": {Weight: 1}}, map[string]spec.Case{"open": {}}
	for i := range 20 {
		c.Cases[fmt.Sprint(i)] = spec.Case{HeldOut: true}
	}
	c.Order = alternate(c.Spec)
	for _, trial := range c.Order {
		e := Evidence{Trial: trial, Status: state.Done, Model: "m", Scores: paired.Scores{"s": 0}}
		if (trial.Arm == CandidateArm) == c.Cases[trial.Case].HeldOut {
			e.Scores["s"] = 1
		}
		c.evidence[trial] = e
	}
	return c
}

func TestBlockersVeto(t *testing.T) {
	t.Parallel()
	unscore := func(e *Evidence) { e.Scores = nil }
	for name, test := range map[string]struct {
		arm     Arm
		trials  int
		spoil   func(*Evidence)
		blocker string
	}{
		"all is well":                {},
		"one score is missing":       {CandidateArm, 1, unscore, ""},
		"the baseline fails at some": {BaselineArm, 4, unscore, ""},
		"it fails at many":           {BaselineArm, 5, unscore, "5 of 20 held-out pairs"},
		"the candidate fails more":   {CandidateArm, 2, unscore, "the candidate lacks a score in 2 trials"},
		"the model changes":          {CandidateArm, 1, func(e *Evidence) { e.Model = "n" }, "different models: m, n"},
		"a seat changes":             {BaselineArm, 1, func(e *Evidence) { e.Environment = "other" }, "was changed during 1"},
	} {
		c := won()
		for i := range test.trials {
			e := c.evidence[Trial{fmt.Sprint(i), 1, test.arm}]
			test.spoil(&e)
			c.evidence[e.Trial] = e
		}
		found := c.results(0)
		got := recommend(found.Test, Integrity{Blockers: slices.Concat(c.gaps(), c.drift())}, c.MinEffect)
		if found.Effect != 1 || (got.Verdict == paired.Promote) != (test.blocker == "") || !strings.Contains(got.Reason, test.blocker) {
			t.Errorf("%s: the effect is %v, and the recommendation %+v", name, found.Effect, got)
		}
	}
}

func TestParseScore(t *testing.T) {
	t.Parallel()
	for output, want := range map[string]float64{"1": 1, "Fine.\r\nScore: 0.5\r\n": 0.5, "**Score:** .25": 0.25, "Score: 1\nScore: 0.": 0} {
		if got, err := parseScore(output); got != want || err != nil {
			t.Errorf("%q gives %v, %v", output, got, err)
		}
	}
	for _, output := range []string{"", "NaN", "7", "-0.5", "0,5", "1/10", "Score: 1\nOr perhaps not."} {
		if got, err := parseScore(output); err == nil {
			t.Errorf("%q gives %v", output, got)
		}
	}
}
