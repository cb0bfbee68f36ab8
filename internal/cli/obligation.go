package cli

import (
	"time"

	"github.com/spf13/cobra"

	"corpus/internal/orderbook"
	"corpus/internal/term"
	"corpus/internal/transcript"
	"corpus/internal/verb"
	"corpus/state"
)

func (a *app) obligation() *cobra.Command {
	return parent("obligation", "Record, list and close what seats owe", groupRecord,
		a.obligationAdd(), a.obligationList(), a.obligationShow(), a.obligationAmend(), a.obligationClose(), a.obligationCheck())
}

func routeFlags(cmd *cobra.Command, due, carrier *string, needs *[]string) {
	cmd.Flags().StringVar(due, "due", "", "a `DATE` such as 2027-03-01, or a time from now such as 7d")
	cmd.Flags().StringVar(carrier, "carrier", "", "the `ID` of the request or obligation that will deliver it")
	cmd.Flags().StringSliceVar(needs, "needs", nil, "the `ID`s of what it waits for")
}

func (a *app) noteObligation(o verb.ObligationOutput) {
	if o.Notice != "" {
		a.notef(term.Warn, "Notice: %s.", o.Notice)
	}
}

func (a *app) obligationAdd() *cobra.Command {
	var in verb.ObligationAddInput
	cmd := a.withJSON(&cobra.Command{
		Use: "add SEAT WHAT --done-when TEXT", Short: "Record something that a seat owes", Args: cobra.MinimumNArgs(2), ValidArgsFunction: a.completeSeat,
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			in.Seat = args[0]
			if in.What, err = a.text(args[1:]); err != nil {
				return err
			}
			return perform(cmd.Context(), a, verb.ObligationAdd(), in, func(o verb.ObligationOutput) {
				a.printMade(o.ID, "Added %s. That starts no turn: `corpus send "+o.Seat+" TEXT` does.")
				a.noteObligation(o)
			})
		},
	})
	cmd.Flags().StringVar(&in.DoneWhen, "done-when", "", "the outcome that shows it is done, as `TEXT`")
	routeFlags(cmd, &in.Due, &in.Carrier, &in.Needs)
	required(cmd, "done-when")
	return cmd
}

func (a *app) obligationAmend() *cobra.Command {
	var due, carrier, keep string
	var needs []string
	cmd := a.withJSON(&cobra.Command{
		Use: "amend ID", Short: "Change an obligation's due date, dependencies or carrier", Args: cobra.ExactArgs(1),
		Long: "Change an obligation's due date, dependencies or carrier. A value of \"\" removes one.",
		RunE: func(cmd *cobra.Command, args []string) error {
			in := verb.ObligationAmendInput{
				ID: args[0], Keep: keep, Due: given(cmd, "due", &due), Carrier: given(cmd, "carrier", &carrier), Needs: given(cmd, "needs", &needs),
			}
			return perform(cmd.Context(), a, verb.ObligationAmend(), in, func(o verb.ObligationOutput) {
				a.printObligation(o.Obligation)
				a.noteObligation(o)
			})
		},
	})
	routeFlags(cmd, &due, &carrier, &needs)
	cmd.Flags().StringVar(&keep, "keep", "", "decline a proposal to cancel it, and say `WHY`")
	cmd.MarkFlagsOneRequired("due", "carrier", "needs", "keep")
	return cmd
}

func (a *app) obligationClose() *cobra.Command {
	var in verb.ObligationCloseInput
	var done, cancelled bool
	cmd := a.withJSON(&cobra.Command{
		Use: "close ID --done|--cancelled|--moved-to ID --evidence TEXT", Short: "Close an obligation, with evidence", Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if in.ID, in.As = args[0], state.ObligationMoved; done {
				in.As = state.ObligationDone
			} else if cancelled {
				in.As = state.ObligationCancelled
			}
			return perform(cmd.Context(), a, verb.ObligationClose(), in, func(o verb.ObligationOutput) {
				if o.Open() {
					a.out.Linef("The cancellation of %s is proposed. It stays open until the operator agrees.", o.ID)
				} else {
					a.out.Linef("%s is closed as %s. `corpus obligation list %s` shows what is left.", o.ID, o.Status, o.Seat)
				}
				a.noteObligation(o)
			})
		},
	})
	cmd.Flags().BoolVar(&done, "done", false, "its done-when holds")
	cmd.Flags().BoolVar(&cancelled, "cancelled", false, "it is no longer wanted")
	cmd.Flags().StringVar(&in.MovedTo, "moved-to", "", "the open obligation or request with this `ID` takes it over")
	cmd.Flags().StringVar(&in.Evidence, "evidence", "", "what a reader can check, as `TEXT`")
	cmd.Flags().BoolVar(&in.Propose, "propose", false, "only propose the cancellation to the operator")
	cmd.MarkFlagsOneRequired("done", "cancelled", "moved-to")
	cmd.MarkFlagsMutuallyExclusive("done", "cancelled", "moved-to")
	required(cmd, "evidence")
	return cmd
}

func (a *app) obligationList() *cobra.Command {
	var all bool
	var most uint
	cmd := a.withJSON(&cobra.Command{
		Long: "List open obligations, most urgent first. With --json there is no limit unless one is given.",
		Use:  "list [SEAT]", Short: "List open obligations, most urgent first", Args: cobra.MaximumNArgs(1), ValidArgsFunction: a.completeSeat,
		RunE: func(cmd *cobra.Command, args []string) error {
			if a.json && !cmd.Flags().Changed("limit") {
				most = 0 // A script would take a part for the whole.
			}
			list, err := call(cmd.Context(), a, verb.ObligationList(), verb.ObligationListInput{Seat: optional(args), All: all, Limit: limit(most)})
			if err != nil {
				return err
			}
			defer a.noteMore(list.More)
			return show(a, list, func() { a.printObligations(list.Obligations) })
		},
	})
	cmd.Flags().BoolVar(&all, "all", false, "list the closed ones too")
	return withLimit(cmd, &most, 500)
}

func (a *app) printObligations(obligations []state.Obligation) {
	if len(obligations) == 0 {
		a.out.Linef("Nothing is owed.")
		return
	}
	rows, now := make([][]term.Cell, len(obligations)), time.Now()
	for i, o := range obligations {
		status := term.Cell{Text: string(o.Status)}
		if o.Overdue(now) {
			status = term.Cell{Style: term.Bad, Text: "overdue"}
		}
		rows[i] = []term.Cell{{Text: o.ID}, {Text: o.Seat}, status, {Text: o.Due}, {Text: transcript.Fold(o.What)}}
	}
	a.out.Table([]string{"ID", "SEAT", "STATUS", "DUE", "WHAT"}, rows)
}

func (a *app) obligationShow() *cobra.Command {
	return face(a, &cobra.Command{
		Use: "show ID", Short: "Show one obligation and the findings about it", Args: cobra.ExactArgs(1),
	}, verb.ObligationShow(), func(args []string) verb.IDInput {
		return verb.IDInput{ID: args[0]}
	}, func(o verb.ObligationShowOutput) {
		a.printObligation(o.Obligation)
		a.printFindings(o.Findings)
	})
}

func (a *app) printObligation(o state.Obligation) {
	a.out.Printf(term.Bold, "%s  %s  %s\n", o.ID, o.Seat, o.Status)
	for _, fact := range orderbook.Facts(o) {
		a.printIndented(term.Plain, "    ", fact.Name+": "+fact.Value)
	}
}

func (a *app) obligationCheck() *cobra.Command {
	return a.withJSON(&cobra.Command{
		Use: "check [SEAT]", Short: "Find what is overdue, has lost its carrier or waits in a cycle", Args: cobra.MaximumNArgs(1), ValidArgsFunction: a.completeSeat,
		Long: "Find the obligations that are overdue, whose carrier has landed or gone, or that wait in a cycle.\nThe exit code is 1 if there are any.",
		RunE: func(cmd *cobra.Command, args []string) error {
			found, err := call(cmd.Context(), a, verb.ObligationCheck(), verb.ObligationCheckInput{Seat: optional(args)})
			if err == nil {
				err = show(a, found, func() { a.printProblems(found.Problems) })
			}
			if err == nil && len(found.Problems) > 0 {
				return exitCode(exitFailed)
			}
			return err
		},
	})
}

func (a *app) printProblems(problems []orderbook.Problem) {
	if len(problems) == 0 {
		a.out.Linef("No problems.")
		return
	}
	rows := make([][]term.Cell, len(problems))
	for i, p := range problems {
		rows[i] = []term.Cell{{Text: p.ID}, {Text: p.Seat}, {Style: term.Bad, Text: string(p.Kind)}, {Text: transcript.Fold(p.Detail)}}
	}
	a.out.Table([]string{"ID", "SEAT", "PROBLEM", "DETAIL"}, rows)
}
