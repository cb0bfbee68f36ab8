package cli

import (
	"strings"
	"time"

	"github.com/spf13/cobra"

	"corpus/internal/term"
	"corpus/internal/verb"
	"corpus/state"
)

func (a *app) finding() *cobra.Command {
	return parent("finding", "Record and read observations", groupRecord, a.findingAdd(), a.findingList(), a.findingShow())
}

func (a *app) findingAdd() *cobra.Command {
	var in verb.FindingAddInput
	cmd := a.withJSON(&cobra.Command{
		Use: "add TEXT", Short: "Record an observation, for good", Args: cobra.MinimumNArgs(1),
		Long: "Record an observation, for good. A TEXT of - is read from stdin.",
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			if in.Text, err = a.text(args); err != nil {
				return err
			}
			return perform(cmd.Context(), a, verb.FindingAdd(), in, func(f state.Finding) {
				a.printMade(f.ID, "Recorded %s. If it proves wrong: `corpus finding add TEXT --corrects %[1]s`.")
			})
		},
	})
	cmd.Flags().StringArrayVar(&in.About, "about", nil, "an id, a seat or a path that it concerns; repeat for each `SUBJECT`")
	cmd.Flags().StringVar(&in.Corrects, "corrects", "", "the `ID` of the finding that it corrects")
	return cmd
}

func (a *app) findingList() *cobra.Command {
	var about string
	var most uint
	cmd := face(a, &cobra.Command{
		Use: "list", Short: "List findings, newest first", Args: cobra.NoArgs,
	}, verb.FindingList(), func([]string) verb.FindingListInput {
		return verb.FindingListInput{About: about, Limit: limit(most)}
	}, func(list verb.FindingListOutput) {
		if a.printFindings(list.Findings); len(list.Findings) == 0 {
			a.out.Linef("No findings.")
		}
		a.noteMore(list.More)
	})
	cmd.Flags().StringVar(&about, "about", "", "only those that concern this `SUBJECT`")
	return withLimit(cmd, &most, 50)
}

func (a *app) findingShow() *cobra.Command {
	return a.withJSON(&cobra.Command{
		Use: "show ID", Short: "Show one finding and its corrections", Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if args[0] == "" {
				return usagef("the id is empty")
			}
			return perform(cmd.Context(), a, verb.FindingList(), verb.FindingListInput{ID: args[0]}, func(list verb.FindingListOutput) { a.printFindings(list.Findings) })
		},
	})
}

func (a *app) printFindings(findings []state.Finding) {
	for _, f := range findings {
		a.out.Printf(term.Bold, "%s  %s", f.ID, f.Author)
		a.out.Printf(term.Faint, "  %s", f.At.Local().Format(time.DateTime))
		if f.Corrects != "" {
			a.out.Printf(term.Plain, "  corrects %s", f.Corrects)
		}
		a.out.EndLine()
		if len(f.About) > 0 {
			a.printIndented(term.Faint, "    ", "about "+strings.Join(f.About, ", "))
		}
		a.printIndented(term.Plain, "    ", f.Text)
		a.printCorrections(f.Corrections)
	}
}

func (a *app) printCorrections(corrections []state.Correction) {
	for _, c := range corrections {
		a.out.Printf(term.Warn, "  ! corrected by %s, from %s:\n", c.ID, c.Author)
		a.printIndented(term.Warn, "    ", c.Text)
	}
}
