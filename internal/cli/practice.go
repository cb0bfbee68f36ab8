package cli

import (
	"cmp"
	"strings"

	"github.com/spf13/cobra"

	"corpus/internal/practice"
	"corpus/internal/term"
	"corpus/internal/verb"
)

func (a *app) practice() *cobra.Command {
	return parent("practice", "Record and read the ways in which recurring work is done", groupWork, a.practiceAdd(), a.practiceList())
}

func (a *app) practiceAdd() *cobra.Command {
	var paths []string
	cmd := a.withJSON(&cobra.Command{
		Use: "add TITLE TEXT", Short: "Record a practice in your seat's locker", Args: cobra.MinimumNArgs(2),
		RunE: func(cmd *cobra.Command, args []string) error {
			text, err := a.text(args[1:])
			if err != nil {
				return err
			}
			return perform(cmd.Context(), a, verb.PracticeAdd(), verb.PracticeInput{Title: args[0], Text: text, Paths: paths}, func(p practice.Practice) {
				a.printMade(p.File, "Recorded %s.")
			})
		},
	})
	cmd.Flags().StringArrayVar(&paths, "path", nil, "a `PATH` or glob that it governs (default the whole organisation)")
	return cmd
}

func (a *app) practiceList() *cobra.Command {
	return face(a, &cobra.Command{Use: "list [PATH...]", Short: "Show the practices, or those that govern the paths"},
		verb.PracticeList(), func(paths []string) verb.PracticesInput { return verb.PracticesInput{Paths: paths} }, a.printPractices)
}

func (a *app) printPractices(found verb.Practices) {
	for _, p := range found.Practices {
		a.printIndented(term.Bold, "", p.Title)
		a.printIndented(term.Faint, "    ", p.File+", for "+cmp.Or(strings.Join(p.Paths, ", "), "the whole organisation"))
		a.printIndented(term.Plain, "    ", p.Text)
	}
	if len(found.Practices) == 0 {
		a.out.Linef("No practice is recorded. A seat records one with `corpus practice add`.")
	}
}
