package cli

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"corpus/internal/budget"
	"corpus/internal/confine"
	"corpus/internal/lab"
	"corpus/internal/term"
	"corpus/internal/transcript"
	"corpus/internal/verb"
	"corpus/reconciler"
	"corpus/spec"
	"corpus/state"
)

func (a *app) campaign() *cobra.Command {
	return parent("campaign", "Measure whether a revision of a squad is better", groupChange,
		a.campaignAnalyse(), a.campaignNew(), a.campaignFreeze(), a.campaignPrepare(), a.campaignEvaluate(), a.campaignPromote(),
		a.campaignList(), a.campaignReport(), a.campaignArtifacts())
}

func (a *app) campaignAnalyse() *cobra.Command {
	return a.withJSON(&cobra.Command{
		Use: "analyse SQUAD", Aliases: []string{"analyze"}, Short: "Look for an opportunity in a squad's recorded runs", Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			analysis, err := call(cmd.Context(), a, verb.CampaignAnalyse(), verb.SquadInput{Squad: args[0]})
			if err != nil {
				return err
			}
			return show(a, analysis, func() { a.printAnalysis(analysis) })
		},
	})
}

func (a *app) campaignNew() *cobra.Command {
	return a.withJSON(&cobra.Command{
		Use: "new SQUAD", Short: "Start a campaign's file where no seat can read it", Args: cobra.ExactArgs(1),
		RunE: a.inLab(func(ctx context.Context, l lab.Lab, args []string) error {
			file, err := l.NewCampaign(ctx, args[0])
			if err != nil {
				return err
			}
			return show(a, map[string]string{"file": file}, func() {
				a.out.Linef("%s", file)
				a.notef(term.Plain, "Write the cases and scorers there. Next: `corpus campaign freeze` with that path.")
			})
		}),
	})
}

func (a *app) campaignFreeze() *cobra.Command {
	return a.withJSON(&cobra.Command{
		Use: "freeze FILE", Short: "Fix a campaign's baseline, cases, scorers and budget", Args: cobra.ExactArgs(1),
		RunE: a.inLab(func(ctx context.Context, l lab.Lab, args []string) error {
			design, source, err := a.readCampaign(ctx, args[0])
			if err != nil {
				return err
			}
			report, err := l.Freeze(ctx, design, source)
			if err != nil {
				return err
			}
			return show(a, report, func() {
				a.out.Linef("%s", report.ID)
				for _, note := range report.Integrity.Notes {
					a.notef(term.Warn, "Note: %s.", note)
				}
				bySeat := ", or `--by SEAT`."
				if !report.Private {
					bySeat = ". Seats can read this file, so none may draft: see `corpus campaign new`."
				}
				a.notef(term.Plain, "Frozen: %s, after %s on these cases. Next: `corpus campaign prepare %s --from DIR`%s",
					count(report.Trials, "trial"), count(len(report.Integrity.Earlier), "earlier attempt"), reconciler.Short(report.ID), bySeat)
			})
		}),
	})
}

// readCampaign returns the design in a file, and where that file really is.
func (a *app) readCampaign(ctx context.Context, file string) (design spec.Campaign, source string, err error) {
	if err := a.checkPaths(ctx, file); err != nil {
		return design, "", err
	}
	if source, err = filepath.Abs(file); err != nil {
		return design, "", err
	}
	source = confine.Resolve(source)
	design, err = spec.LoadCampaign(os.DirFS(filepath.Dir(source)), filepath.Base(source))
	return design, source, err
}

func (a *app) campaignPrepare() *cobra.Command {
	var draft draftFlags
	return draft.addTo(a.withJSON(&cobra.Command{
		Use: "prepare ID (--from DIR | --by SEAT)", Short: "Make a campaign's one candidate", Args: cobra.ExactArgs(1),
		RunE: a.inLab(func(ctx context.Context, l lab.Lab, args []string) error {
			var candidate lab.Candidate
			overlay, err := draft.overlay(ctx, a)
			if draft.by != "" {
				candidate, err = l.PrepareBy(ctx, args[0], draft.by, draft.replaces)
			} else if err == nil {
				candidate, err = l.Prepare(ctx, args[0], overlay, draft.replaces)
			}
			if err != nil {
				return err
			}
			return show(a, candidate, func() {
				a.out.Linef("%s", candidate.Digest)
				a.notef(term.Plain, "The candidate changes %s. Next: `corpus campaign evaluate %s`.", strings.Join(candidate.Changed, ", "), args[0])
			})
		}),
	}))
}

func (a *app) campaignEvaluate() *cobra.Command {
	return a.withJSON(&cobra.Command{
		Use: "evaluate ID", Short: "Run the trials that remain, and recommend", Args: cobra.ExactArgs(1),
		RunE: a.inLab(func(ctx context.Context, l lab.Lab, args []string) error {
			err := l.Evaluate(ctx, args[0], func(done, of int, e lab.Evidence) {
				a.notef(term.Faint, "Trial %d of %d: %s, %s.", done, of, e.Trial, budget.Summary(e.Cost))
				for _, scorer := range spec.Names(e.Missing) {
					a.notef(term.Warn, "    No score from %s: %s", scorer, transcript.Fold(e.Missing[scorer]))
				}
			})
			if err != nil {
				return err
			}
			return a.showReport(l.Report(ctx, args[0]))
		}),
	})
}

func (a *app) campaignPromote() *cobra.Command {
	return a.withJSON(&cobra.Command{
		Use: "promote ID", Short: "Propose the candidate that a campaign recommends", Args: cobra.ExactArgs(1),
		RunE: a.inLab(func(ctx context.Context, l lab.Lab, args []string) error {
			return a.showProposed(l.Promote(ctx, args[0]))
		}),
	})
}

func (a *app) campaignReport() *cobra.Command {
	return a.withJSON(&cobra.Command{
		Use: "report ID", Short: "Show each case, the cost and the recommendation", Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			return a.showReport(call(cmd.Context(), a, verb.CampaignReport(), verb.CampaignInput{ID: args[0]}))
		},
	})
}

func (a *app) campaignList() *cobra.Command {
	return a.withJSON(&cobra.Command{
		Use: "list", Short: "List the campaigns, oldest first", Args: cobra.NoArgs,
		RunE: a.inLab(func(ctx context.Context, l lab.Lab, _ []string) error {
			reports, err := l.Campaigns(ctx)
			if err != nil {
				return err
			}
			return show(a, map[string][]lab.Report{"campaigns": reports}, func() {
				var rows [][]term.Cell
				for _, r := range reports {
					stage := string(r.Stage)
					if r.Recommendation != nil {
						stage = string(r.Recommendation.Verdict)
					}
					rows = append(rows, cells(reconciler.Short(r.ID), r.Squad, stage, fmt.Sprint(r.Tried, "/", r.Trials), budget.Summary(r.Cost), transcript.Fold(r.Opportunity)))
				}
				a.out.Table([]string{"CAMPAIGN", "SQUAD", "STAGE", "TRIALS", "COST", "OPPORTUNITY"}, rows)
			})
		}),
	})
}

func (a *app) campaignArtifacts() *cobra.Command {
	return a.withJSON(&cobra.Command{
		Use: "artifacts ID", Short: "List a campaign's records; --json has their content", Args: cobra.ExactArgs(1),
		RunE: a.inLab(func(ctx context.Context, l lab.Lab, args []string) error {
			artifacts, err := l.Artifacts(ctx, args[0])
			if err != nil {
				return err
			}
			return show(a, map[string][]state.Artifact{"artifacts": artifacts}, func() {
				var rows [][]term.Cell
				for _, artifact := range artifacts {
					rows = append(rows, cells(reconciler.Short(artifact.Digest), artifact.Kind, artifact.Name))
				}
				a.out.Table([]string{"DIGEST", "KIND", "NAME"}, rows)
			})
		}),
	})
}
