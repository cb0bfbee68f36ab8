package cli

import (
	"strings"

	"github.com/spf13/cobra"

	"corpus/internal/chart"
	"corpus/internal/term"
	"corpus/internal/verb"
	"corpus/reconciler"
)

func (a *app) chart() *cobra.Command {
	var mermaid bool
	cmd := a.withJSON(&cobra.Command{
		Use: "chart", Short: "Print the organisation as a tree", GroupID: groupRun, Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			status, err := call(cmd.Context(), a, verb.Status(), verb.None{})
			if err != nil {
				return err
			}
			tree := struct {
				Seats []chart.Node `json:"seats"`
			}{chart.Tree(status)}
			return show(a, tree, func() {
				if mermaid {
					a.out.Print(term.Plain, chart.Mermaid(status))
					return
				}
				a.printHeadline(status)
				chart.Walk(tree.Seats, "", a.printBranch)
			})
		},
	})
	cmd.Flags().BoolVar(&mermaid, "mermaid", false, "print a Mermaid flowchart")
	cmd.MarkFlagsMutuallyExclusive("mermaid", "json")
	return cmd
}

func (a *app) printBranch(branch string, seat reconciler.SeatReport) {
	a.out.Print(term.Faint, branch)
	a.out.Print(term.Bold, seat.Name+"  ")
	a.out.Print(statusStyle(seat.Status), string(seat.Status))
	facts := []string{seat.Host, string(seat.Residency)}
	if seat.DemotedFrom != "" {
		facts = append(facts, "demoted from "+string(seat.DemotedFrom))
	}
	if len(seat.Links) > 0 {
		facts = append(facts, "linked to "+strings.Join(seat.Links, " and "))
	}
	a.out.Printf(term.Faint, "  %s\n", strings.Join(facts, ", "))
}
