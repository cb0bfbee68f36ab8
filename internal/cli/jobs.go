package cli

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"corpus/internal/git"
	"corpus/internal/plain"
	"corpus/internal/term"
	"corpus/internal/verb"
	"corpus/internal/work"
	"corpus/reconciler"
	"corpus/state"
)

var errSeatWaits = errors.New("a seat cannot wait for a job, which needs its turn slot: start it without waiting, end your turn, and you will be told")

func (a *app) jobStart() *cobra.Command {
	var in verb.StartInput
	var wait bool
	cmd := a.withJSON(&cobra.Command{
		Use: "start REQUEST", Short: "Start a request's job, or go on with one that is parked or revised", Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if in.Request = args[0]; wait && insideRun() {
				return errSeatWaits
			}
			job, err := call(cmd.Context(), a, verb.JobStart(), in)
			if err != nil {
				return err
			}
			if !a.json {
				a.printMade(job.ID, "Started job %s. `corpus job wait %[1]s` shows it; it goes on without you.")
			}
			if wait {
				return a.followJob(cmd.Context(), job.ID)
			}
			return show(a, job, func() {})
		},
	})
	seatFlags(cmd, &in.Hands, &in.Eyes)
	cmd.Flags().BoolVar(&wait, "wait", false, "show the work until it stops, and exit 0 only on a pass")
	cmd.Flags().BoolVar(&in.Past, "past", false, "start even if it overlaps a lease that is only waiting")
	return cmd
}

func (a *app) jobWait() *cobra.Command {
	return a.withJSON(&cobra.Command{
		Use: "wait JOB", Short: "Show a job's work until it stops, and exit 0 only on a pass", Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if insideRun() {
				return errSeatWaits
			}
			return a.followJob(cmd.Context(), args[0])
		},
	})
}

// followJob is watchJob for a command that then ends.
func (a *app) followJob(ctx context.Context, id string) error {
	job, err := a.watchJob(ctx, id)
	if job.ID == "" {
		return err
	}
	return errors.Join(err, show(a, job, func() {
		if err == nil {
			a.notef(term.Good, "%s", job.Next)
		}
	}))
}

// watchJob shows a job's turns on stderr until it stops. It fails unless the job has passed.
func (a *app) watchJob(ctx context.Context, id string) (work.JobReport, error) {
	r, err := a.operator(ctx)
	if err != nil {
		return work.JobReport{}, err
	}
	_ = a.out.Flush() // Its error is reported at the end.
	job, err := verb.Follow(ctx, r, id, func(e state.Event) {
		if e.Kind == state.EventPrompt {
			a.err.EndLine()
			a.err.Printf(term.Bold, "== %s\n", e.Seat)
		} else if e.Kind != state.EventUsage {
			printEvent(a.err, e)
		}
		_ = a.err.Flush() // There is nowhere to report to.
	})
	a.err.EndLine()
	if err == nil && job.Phase != state.JobPassed && job.Phase != state.JobPushed && job.Phase != state.JobLanded {
		err = fmt.Errorf("job %s is %s: %s\n%s", job.ID, job.Phase, job.Note, job.Next)
	}
	return job, err
}

func (a *app) do() *cobra.Command {
	var terms verb.Terms
	var land bool
	var words func([]string) []string
	cmd := a.withJSON(&cobra.Command{
		Use: "do TEXT", Short: "Have a small change made and reviewed, and offer to land it", Args: cobra.MinimumNArgs(1),
		Long: "Have a small change made and reviewed, and offer to land it. A TEXT of - is read from stdin.\n" +
			"With no --scope, the job leases what it turns out to touch. The exit code is 0 only on a pass.",
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			if terms.Text, err = a.text(words(args)); err != nil {
				return err
			}
			if land && insideRun() {
				return errSeatWaits
			}
			job, err := call(cmd.Context(), a, verb.Do(), terms)
			if err != nil {
				return err
			}
			if !a.json {
				a.printMade(job.Request, "Started on request %s.")
			}
			if !insideRun() {
				job, err = a.seeThrough(cmd.Context(), job.ID, land)
			}
			if job.ID == "" {
				return err
			}
			return errors.Join(err, show(a, job, func() {}))
		},
	})
	words = termFlags(cmd, &terms)
	cmd.Flags().BoolVar(&land, "land", false, "land it without asking, if it passes")
	return cmd
}

// seeThrough watches a job and, on a pass, shows the change and lands it if the operator wants.
func (a *app) seeThrough(ctx context.Context, id string, land bool) (work.JobReport, error) {
	job, err := a.watchJob(ctx, id)
	if err != nil || job.Phase != state.JobPassed {
		return job, err
	}
	stat, err := git.Run(ctx, ".", "diff-tree", "-r", "--stat", job.Base, job.Candidate)
	if err != nil {
		return job, err
	}
	a.notef(term.Good, "%s passed it:\n%s", job.Eyes, reconciler.Quote(job.Findings))
	a.notef(term.Plain, "%s\nSee it with `git show %s`.", stat, reconciler.Short(job.Candidate))
	if !land && a.interactive() {
		if land, err = a.agree(ctx, "Land it?"); err != nil {
			return job, err
		}
	}
	if !land {
		a.notef(term.Plain, "Nothing has landed. Next: `corpus land %s`.", job.Request)
		return job, nil
	}
	landing, err := call(ctx, a, verb.Land(), verb.LandInput{ID: job.ID, Candidate: job.Candidate})
	if err != nil {
		return job, err
	}
	a.notef(term.Plain, "%s", describeLanding(landing))
	return a.watchJob(ctx, id)
}

func describeLanding(l state.Landing) string {
	text := fmt.Sprintf("Landed on %s as %s.", l.Branch, reconciler.Short(l.Commit))
	if l.Status == state.LandingPushed {
		text = fmt.Sprintf("Pushed %s to %s. It counts as landed once it is merged into %s there.", l.Head, l.Remote, l.Branch)
	} else if l.Remote != "" {
		text = fmt.Sprintf("Landed: the change is in %s on %s.", l.Branch, l.Remote)
	}
	return strings.TrimSpace(text + "\n" + l.Note)
}

func (a *app) land() *cobra.Command {
	return face(a, &cobra.Command{Use: "land REQUEST", Short: "Merge, check and land a candidate that has passed", Args: cobra.ExactArgs(1)},
		verb.Land(), func(args []string) verb.LandInput { return verb.LandInput{WorkID: byID(args)} },
		func(l state.Landing) { a.out.Linef("%s", describeLanding(l)) })
}

func (a *app) verdict() *cobra.Command {
	return a.withJSON(&cobra.Command{
		Use: "verdict pass|amend|fail TEXT", Short: "As a reviewer, judge the candidate", Args: cobra.MinimumNArgs(2), ValidArgs: []string{"pass", "amend", "fail"},
		RunE: func(cmd *cobra.Command, args []string) error {
			text, err := a.text(args[1:])
			if err != nil {
				return err
			}
			return perform(cmd.Context(), a, verb.Verdict(), verb.VerdictInput{Verdict: state.Verdict(args[0]), Text: text}, func(r state.Review) {
				a.out.Linef("Recorded %s for %s. It takes effect when this turn ends.", r.Verdict, reconciler.Short(r.Commit))
			})
		},
	})
}

func (a *app) jobList() *cobra.Command {
	return listing(a, "List the jobs and their leases", verb.JobList(), func(list verb.Jobs) {
		var rows [][]term.Cell
		for _, job := range list.Jobs {
			style := map[state.Phase]term.Style{state.JobPassed: term.Good, state.JobParked: term.Bad, state.JobReturned: term.Warn}[job.Phase]
			note, _, _ := strings.Cut(job.Note, "\n")
			lease := job.Lease
			if len(job.Scope) > 0 {
				lease += ": " + plain.Few(job.Scope, 1)
			}
			rows = append(rows, []term.Cell{
				{Style: term.Bold, Text: job.ID}, {Text: job.Request}, {Style: style, Text: string(job.Phase)}, {Text: job.Hands}, {Text: job.Eyes},
				{Text: lease}, {Text: job.Title}, {Style: term.Faint, Text: note},
			})
		}
		if len(rows) == 0 {
			a.notef(term.Plain, "There are none.")
			return
		}
		a.out.Table([]string{"JOB", "REQUEST", "PHASE", "HANDS", "EYES", "LEASE", "TITLE", "NOTE"}, rows)
	})
}

func (a *app) jobWiden() *cobra.Command {
	return face(a, &cobra.Command{Use: "widen JOB PATH...", Short: "Add to a job's scope and lease, keeping its tree", Args: cobra.MinimumNArgs(2)},
		verb.JobWiden(), func(args []string) verb.WidenInput { return verb.WidenInput{WorkID: byID(args), Scope: args[1:]} },
		func(job work.JobReport) {
			a.out.Linef("Job %s holds %s. %s", job.ID, strings.Join(job.Scope, ", "), job.Next)
		})
}

func (a *app) jobCancel() *cobra.Command {
	return face(a, &cobra.Command{Use: "cancel JOB", Short: "End a job and its lease, keeping its work", Args: cobra.ExactArgs(1)}, verb.JobCancel(), byID,
		func(job work.JobReport) {
			a.out.Linef("Cancelled job %s. Its request stays open, and its tree stays until `corpus job clean`.", job.ID)
		})
}

func (a *app) jobClean() *cobra.Command {
	return face(a, &cobra.Command{Use: "clean [JOB]", Short: "Remove the trees of jobs that have ended", Args: cobra.MaximumNArgs(1)},
		verb.JobClean(), func(args []string) verb.CleanInput { return verb.CleanInput{ID: optional(args)} },
		func(cleaned verb.Cleaned) {
			a.out.Linef("Removed the trees of %s. Their candidates stay under refs/corpus/candidates/.", count(len(cleaned.Jobs), "job"))
		})
}
