package lab

import (
	"fmt"
	"slices"
	"time"

	"corpus/internal/paired"
	"corpus/reconciler"
	"corpus/spec"
	"corpus/state"
)

// A campaign's artifacts, in the order in which they come to be.
const (
	seals           state.ArtifactKind[Seal]           = "seal"
	analyses        state.ArtifactKind[Analysis]       = "analysis"
	specs           state.ArtifactKind[Spec]           = "spec"
	candidates      state.ArtifactKind[Candidate]      = "candidate"
	evidence        state.ArtifactKind[Evidence]       = "evidence"
	results         state.ArtifactKind[Results]        = "results"
	reviews         state.ArtifactKind[Integrity]      = "integrity"
	recommendations state.ArtifactKind[Recommendation] = "recommendation"
)

// Spec is all that is frozen before a candidate exists. Its commits are resolved.
type Spec struct {
	ID string `json:"id"`
	spec.Campaign
	Frozen   time.Time `json:"frozen"`
	Baseline string    `json:"baseline"`
	// Environment is a digest of the declarations of the seats that take part, and of their hosts.
	Environment string `json:"environment"`
	// Order is the order of the trials.
	Order []Trial `json:"order"`
	// Source is the file that it was read from. Private is set if no seat can read
	// that, and Committed if git has it.
	Source    string `json:"source"`
	Private   bool   `json:"private,omitempty"`
	Committed bool   `json:"committed,omitempty"`
}

// Seal is what the store holds of a private spec until there is a candidate. Seats can read
// the store, so it has no held-out case, not even by name, and no scorer's words. Its id is
// the digest of the whole, and so binds it.
type Seal struct {
	Spec
	// Earlier lists the attempts that the held-out cases had had when they were frozen.
	Earlier []Attempt `json:"earlier"`
}

// digest returns what its id must be.
func (s Spec) digest() string {
	s.ID = ""
	return reconciler.Digest(s)
}

// thread is the key that the keys of all the campaign's threads begin with.
func (s Spec) thread() string { return "campaign/" + s.ID }

func (s Spec) weights() (weights []paired.Weight) {
	for _, name := range spec.Names(s.Scorers) {
		weights = append(weights, paired.Weight{Scorer: name, Weight: s.Scorers[name].Weight})
	}
	return weights
}

// seats returns the seat that runs the trials, and then the judges.
func (s Spec) seats() []string {
	seats := []string{s.Seat}
	for _, name := range spec.Names(s.Scorers) {
		if judge := s.Scorers[name].Judge; judge != "" && !slices.Contains(seats, judge) {
			seats = append(seats, judge)
		}
	}
	return seats
}

// cases returns the names of the cases that are held out, or of the others.
func (s Spec) cases(heldOut bool) []string {
	return slices.DeleteFunc(spec.Names(s.Cases), func(name string) bool { return s.Cases[name].HeldOut != heldOut })
}

// Arm is one side of the comparison.
type Arm string

// The arms.
const (
	BaselineArm  Arm = "baseline"
	CandidateArm Arm = "candidate"
)

// Trial is one run of one case in one arm.
type Trial struct {
	Case       string `json:"case"`
	Repetition int    `json:"repetition"`
	Arm        Arm    `json:"arm"`
}

func (t Trial) String() string { return fmt.Sprintf("%s/%d/%s", t.Case, t.Repetition, t.Arm) }

// Candidate is the one revision that a campaign compares with its baseline.
type Candidate struct {
	Digest   string   `json:"digest"`
	Changed  []string `json:"changed"`
	Replaces []string `json:"replaces,omitempty"`
	// By is the seat that drafted it, if one did.
	By string `json:"by,omitempty"`
}

// Evidence is what one trial did and earned. Its transcript is that of its turn.
type Evidence struct {
	Trial
	Revision    string       `json:"revision"`
	Environment string       `json:"environment"`
	Model       string       `json:"model,omitempty"`
	Run         string       `json:"run"`
	Turn        int64        `json:"turn"`
	Status      state.Status `json:"status"`
	Answer      string       `json:"answer"`
	// Cost includes that of its judges.
	Cost   state.Spend   `json:"cost"`
	Scores paired.Scores `json:"scores"`
	// Missing says, by scorer, why there is no score.
	Missing map[string]string `json:"missing,omitempty"`
}

// Results are the scores by case, and the test over those that are held out.
type Results struct {
	Cases []CaseResult `json:"cases"`
	paired.Test
}

// CaseResult is what the trials of one case came to.
type CaseResult struct {
	Name    string `json:"name"`
	HeldOut bool   `json:"heldOut"`
	// Means is nil for a case that has no complete pair.
	Means *paired.Case `json:"means"`
	Cost  state.Spend  `json:"cost"`
}

// Integrity says whether the results can be believed.
type Integrity struct {
	// Blockers veto a promotion.
	Blockers []string `json:"blockers"`
	Notes    []string `json:"notes"`
	// Earlier lists the other campaigns that have tried one of these held-out cases.
	Earlier []Attempt `json:"earlier"`
}

// Attempt is an earlier campaign on some of the same cases.
type Attempt struct {
	Campaign string `json:"campaign"`
	Shared   int    `json:"sharedCases"`
	// Verdict is empty if it was not finished.
	Verdict paired.Verdict `json:"verdict,omitempty"`
}

// Recommendation ends a campaign.
type Recommendation struct {
	Verdict paired.Verdict `json:"verdict"`
	Reason  string         `json:"reason"`
}

// campaign is all that the store has of one.
type campaign struct {
	Spec
	// sealed is set while Spec lacks what a drafter must not know.
	sealed         *Seal
	candidate      *Candidate
	evidence       map[Trial]Evidence
	recommendation *Recommendation
}

// campaigns returns them all, oldest first, with nothing but their specs.
func campaigns(tx *state.Tx) (all []campaign) {
	for _, s := range specs.All(tx, "") {
		all = append(all, campaign{Spec: s})
	}
	for _, s := range seals.All(tx, "") {
		if !slices.ContainsFunc(all, func(c campaign) bool { return c.ID == s.ID }) {
			all = append(all, campaign{Spec: s.Spec, sealed: &s})
		}
	}
	slices.SortStableFunc(all, func(a, b campaign) int { return a.Frozen.Compare(b.Frozen) })
	return all
}

func findCampaign(tx *state.Tx, prefix string) (campaign, error) {
	c, err := byPrefix(campaigns(tx), func(c campaign) string { return c.ID }, prefix, "a campaign", "see `corpus campaign list`")
	if err != nil {
		return campaign{}, err
	}
	return c.open(tx), nil
}

// open returns the campaign with all that has been recorded since it was frozen.
func (c campaign) open(tx *state.Tx) campaign {
	c.candidate, c.recommendation, c.evidence = candidates.Get(tx, c.ID, ""), recommendations.Get(tx, c.ID, ""), map[Trial]Evidence{}
	for _, e := range evidence.All(tx, c.ID) {
		c.evidence[e.Trial] = e
	}
	return c
}
