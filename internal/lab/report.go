package lab

import (
	"context"
	"errors"
	"fmt"

	"corpus/internal/paired"
	"corpus/spec"
	"corpus/state"
)

// Stage is how far a campaign has got.
type Stage string

// The stages.
const (
	Frozen     Stage = "frozen"
	Prepared   Stage = "prepared"
	Evaluating Stage = "evaluating"
	Concluded  Stage = "concluded"
)

// Report is a campaign as anyone may see it. It holds no case's text.
type Report struct {
	ID          string `json:"id"`
	Squad       string `json:"squad"`
	Seat        string `json:"seat"`
	Opportunity string `json:"opportunity"`
	Stage       Stage  `json:"stage"`
	Baseline    string `json:"baseline"`
	// Private is set if no seat could read the campaign's file, so that one may draft.
	Private     bool                `json:"private"`
	Candidate   *Candidate          `json:"candidate,omitempty"`
	Repetitions int                 `json:"repetitions"`
	Trials      int                 `json:"trials"`
	Tried       int                 `json:"tried"`
	Budget      spec.CampaignBudget `json:"budget"`
	// Cost is that of the drafting, the trials and the judges.
	Cost state.Spend `json:"cost"`
	// Integrity has no blockers, and there are no Results, until it is concluded:
	// a look at half the scores invites stopping while ahead.
	Integrity      Integrity       `json:"integrity"`
	Results        *Results        `json:"results,omitempty"`
	Recommendation *Recommendation `json:"recommendation,omitempty"`
}

func (c campaign) report(tx *state.Tx) Report {
	r := Report{
		ID: c.ID, Squad: c.Squad, Seat: c.Seat, Opportunity: c.Opportunity, Stage: Frozen, Baseline: c.Baseline, Private: c.Private, Candidate: c.candidate,
		Repetitions: c.Repetitions, Trials: len(c.Order), Tried: len(c.evidence), Budget: c.Budget, Cost: tx.ThreadSpend(c.thread()),
		Results: results.Get(tx, c.ID, ""), Recommendation: c.recommendation,
	}
	if review := reviews.Get(tx, c.ID, ""); review != nil {
		r.Stage, r.Integrity = Concluded, *review
		return r
	}
	if r.Integrity = c.preview(tx); r.Tried > 0 {
		r.Stage = Evaluating
	} else if c.candidate != nil {
		r.Stage = Prepared
	}
	return r
}

// Report returns one campaign.
func (l Lab) Report(ctx context.Context, id string) (r Report, err error) {
	err = l.Store.View(ctx, func(tx *state.Tx) error {
		c, err := findCampaign(tx, id)
		if err == nil {
			r = c.report(tx)
		}
		return err
	})
	return r, err
}

// Campaigns returns every campaign, oldest first.
func (l Lab) Campaigns(ctx context.Context) ([]Report, error) {
	return state.Read(ctx, l.Store, func(tx *state.Tx) []Report {
		reports := []Report{}
		for _, c := range campaigns(tx) {
			reports = append(reports, c.open(tx).report(tx))
		}
		return reports
	})
}

// Artifacts returns all of a campaign's artifacts. Unless it is still sealed, they hold the held-out cases.
func (l Lab) Artifacts(ctx context.Context, id string) (artifacts []state.Artifact, err error) {
	err = l.Store.View(ctx, func(tx *state.Tx) error {
		c, err := findCampaign(tx, id)
		artifacts = tx.Artifacts(c.ID)
		return err
	})
	return artifacts, err
}

// Promote proposes the candidate of a campaign that recommends it.
func (l Lab) Promote(ctx context.Context, id string) (p Proposed, err error) {
	err = l.Store.Update(ctx, func(tx *state.Tx) error {
		c, err := findCampaign(tx, id)
		switch last := lastReceipt(tx, c.Squad); {
		case err != nil:
		case c.recommendation == nil:
			err = errors.New("the campaign is not concluded: run `corpus campaign evaluate`")
		case c.recommendation.Verdict != paired.Promote:
			err = fmt.Errorf("the campaign does not recommend promotion, but %q: %s", c.recommendation.Verdict, c.recommendation.Reason)
		case last.Campaign == c.ID:
			p = proposed(last.ID, c.Squad, last.Install, true)
		default:
			p, err = l.propose(tx, c.Squad, state.Install{
				Operation: state.Promotion, Before: c.Baseline, Digest: c.candidate.Digest, Replaces: c.candidate.Replaces, By: c.candidate.By,
				Campaign: c.ID, Evidence: c.recommendation.Reason,
			})
		}
		return err
	})
	return p, err
}
