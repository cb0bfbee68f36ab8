package cli

import (
	"cmp"
	"fmt"
	"strconv"

	"corpus/internal/budget"
	"corpus/internal/lab"
	"corpus/internal/paired"
	"corpus/internal/term"
	"corpus/internal/transcript"
	"corpus/reconciler"
	"corpus/spec"
)

func (a *app) printAnalysis(analysis lab.Analysis) {
	var rows [][]term.Cell
	for _, r := range analysis.Revisions {
		name := reconciler.Short(r.Digest)
		if r.Installed {
			name += " (installed)"
		}
		rows = append(rows, cells(name, strconv.Itoa(r.Turns), strconv.Itoa(r.Failed), fmt.Sprintf("%.0fs", r.Seconds/float64(r.Turns)), budget.Summary(r.Cost)))
	}
	if len(rows) == 0 {
		a.out.Linef("No seat has taken a turn with %s yet.", analysis.Squad)
	} else {
		a.out.Table([]string{"REVISION", "TURNS", "FAILED", "MEAN TIME", "COST"}, rows)
	}
	for _, turn := range analysis.Failures {
		a.out.Linef("Failed: turn %d of %s, %q: %s", turn.ID, turn.Seat, turn.Prompt, turn.Error)
	}
	for _, turn := range analysis.Costliest {
		a.out.Linef("Costly: turn %d of %s, %q: %s", turn.ID, turn.Seat, turn.Prompt, budget.Summary(turn.Cost))
	}
	for _, tool := range spec.Names(analysis.Denied) {
		a.out.Linef("Refused: the tool %q, %s", tool, count(analysis.Denied[tool], "time"))
	}
	for _, feedback := range analysis.Feedback {
		a.out.Linef("Feedback: %s", transcript.Fold(feedback))
	}
	a.notef(term.Plain, "Next: `corpus campaign new %s` starts a file for the opportunity, cases and scorers.", analysis.Squad)
}

func (a *app) showReport(r lab.Report, err error) error {
	if err != nil {
		return err
	}
	return show(a, r, func() {
		candidate := "none yet"
		if r.Candidate != nil {
			candidate = reconciler.Short(r.Candidate.Digest)
		}
		a.out.Printf(term.Bold, "Campaign %s on %s: %s\n", reconciler.Short(r.ID), r.Squad, r.Stage)
		a.printIndented(term.Faint, "    # ", r.Opportunity)
		a.out.Linef("Baseline %s, candidate %s; %d of %d trials run by %s.", reconciler.Short(r.Baseline), candidate, r.Tried, r.Trials, r.Seat)
		if r.Results != nil {
			a.printCases(r.Results.Cases, r.Repetitions)
		}
		a.out.Linef("Cost: %s, in %s.", budget.Summary(r.Cost), count(int(r.Cost.Turns), "turn"))
		a.printIntegrity(r.Integrity)
		if r.Recommendation == nil {
			return
		}
		a.out.Printf(term.Bold, "Recommendation: %s, because %s.\n", r.Recommendation.Verdict, r.Recommendation.Reason)
		if r.Recommendation.Verdict == paired.Promote {
			a.notef(term.Plain, "Nothing is installed by this. Next: `corpus campaign promote %s`.", reconciler.Short(r.ID))
		}
	})
}

func (a *app) printCases(results []lab.CaseResult, repetitions int) {
	var rows [][]term.Cell
	for _, c := range results {
		pairs, baseline, candidate, gain := 0, "missing", "missing", ""
		if m := c.Means; m != nil {
			pairs, baseline, candidate, gain = m.Pairs, fmt.Sprintf("%.3f", m.Baseline), fmt.Sprintf("%.3f", m.Candidate), fmt.Sprintf("%+.3f", m.Gain())
		}
		decides := map[bool]string{true: "yes", false: "no"}[c.HeldOut]
		rows = append(rows, cells(c.Name, decides, fmt.Sprint(pairs, "/", repetitions), baseline, candidate, gain, budget.Summary(c.Cost)))
	}
	a.out.Linef("")
	a.out.Table([]string{"CASE", "HELD OUT", "PAIRS", "BASELINE", "CANDIDATE", "GAIN", "COST"}, rows)
	a.out.Linef("")
}

func (a *app) printIntegrity(review lab.Integrity) {
	a.out.Linef("Earlier attempts on these cases: %d.", len(review.Earlier))
	for _, attempt := range review.Earlier {
		a.out.Linef("    %s shared %s: %s", reconciler.Short(attempt.Campaign), count(attempt.Shared, "case"), cmp.Or(string(attempt.Verdict), "unfinished"))
	}
	for _, note := range review.Notes {
		a.printIndented(term.Warn, "Note: ", note)
	}
	for _, blocker := range review.Blockers {
		a.printIndented(term.Bad, "Blocker: ", blocker)
	}
}
