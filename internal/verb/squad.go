package verb

import (
	"context"

	"corpus/internal/lab"
	"corpus/reconciler"
)

// SquadInput names a squad.
type SquadInput struct {
	Squad string `json:"squad" jsonschema:"the squad's name"`
}

// SquadRevise proposes a revision of a squad from the operator's feedback.
func SquadRevise() Verb[lab.Feedback, lab.Proposed] {
	return Verb[lab.Feedback, lab.Proposed]{
		Name: "squad_revise", For: Anyone,
		Description: "When the operator states a lasting preference about how a squad works, propose a revision that follows it. " +
			"It may change text, and may not add a tool, skill, role or link. It is untested, and is installed only if the operator confirms it.",
		run: func(ctx context.Context, r *reconciler.Reconciler, c Caller, in lab.Feedback) (lab.Proposed, error) {
			reporter := map[Audience]string{Seats: c.Name, Editors: "an editor's agent"}[c.Is]
			return lab.Lab{Reconciler: r}.Revise(ctx, in, reporter)
		},
	}
}

// SquadHistory lists a squad's revisions.
func SquadHistory() Verb[SquadInput, lab.History] {
	return Verb[SquadInput, lab.History]{
		Name: "squad_history", For: Anyone, ReadOnly: true,
		Description: "List a squad's installed and earlier revisions with their receipts, and what is proposed.",
		run: func(ctx context.Context, r *reconciler.Reconciler, _ Caller, in SquadInput) (lab.History, error) {
			return lab.Lab{Reconciler: r}.History(ctx, in.Squad)
		},
	}
}

// CampaignAnalyse looks for an opportunity in a squad's recorded runs.
func CampaignAnalyse() Verb[SquadInput, lab.Analysis] {
	return Verb[SquadInput, lab.Analysis]{
		Name: "campaign_analyse", For: Anyone, ReadOnly: true,
		Description: "Sum up a squad's recorded runs: failures, refused tools, cost and feedback.",
		run: func(ctx context.Context, r *reconciler.Reconciler, _ Caller, in SquadInput) (lab.Analysis, error) {
			return lab.Lab{Reconciler: r}.Analyse(ctx, in.Squad)
		},
	}
}

// CampaignInput names a campaign.
type CampaignInput struct {
	ID string `json:"id" jsonschema:"the campaign's id"`
}

// CampaignReport shows a campaign.
func CampaignReport() Verb[CampaignInput, lab.Report] {
	return Verb[CampaignInput, lab.Report]{
		Name: "campaign_report", For: Anyone, ReadOnly: true,
		Description: "Show a campaign's scores by case, its cost, its integrity review and its recommendation.",
		run: func(ctx context.Context, r *reconciler.Reconciler, _ Caller, in CampaignInput) (lab.Report, error) {
			return lab.Lab{Reconciler: r}.Report(ctx, in.ID)
		},
	}
}
