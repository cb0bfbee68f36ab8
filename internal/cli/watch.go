package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"corpus/internal/budget"
	"corpus/internal/chart"
	"corpus/internal/term"
	"corpus/internal/tui"
	"corpus/internal/verb"
	"corpus/reconciler"
	"corpus/state"
)

// frameGap keeps a busy organisation from costing its viewer a core.
const frameGap = 100 * time.Millisecond

func (a *app) watch() *cobra.Command {
	return &cobra.Command{
		Use: "watch", Short: "Show the whole organisation live", GroupID: groupRun, Args: cobra.NoArgs,
		RunE: a.asOperator(func(ctx context.Context, r *reconciler.Reconciler, _ []string) error {
			if !a.interactive() || !a.out.Terminal {
				return errors.New("watch needs a terminal: use `corpus status --json`")
			}
			declarations := &reconciler.Declarations{Project: r.Project}
			return tui.Screen(ctx, func(ctx context.Context, show func(string)) error {
				return r.Await(ctx, state.Work|state.Transcripts, func() (bool, error) {
					overview, err := r.Overview(ctx, declarations)
					show(a.render(func(a *app) { a.printOverview(overview) }))
					time.Sleep(frameGap)
					return false, err
				})
			})
		}),
	}
}

func (a *app) printOverview(o reconciler.Overview) {
	a.printHeadline(o.Status)
	if o.Problem != "" {
		a.out.Print(term.Bad, "The declarations do not load: see `corpus validate`.\n")
	}
	for _, matter := range o.Matters {
		a.out.Printf(term.Warn, "! %s\n", strings.Join(strings.Fields(matter.Text), " "))
	}
	if len(o.Seats) == 0 {
		return
	}
	a.out.Linef("")
	a.printLimits(o.Limits)
	a.out.Linef("")
	// Those at work come first, so that they are on the screen however many there are.
	seats := slices.Clone(o.Seats)
	rank := func(s reconciler.SeatReport) int { return min(1, len(o.Doing[s.Name])) }
	slices.SortStableFunc(seats, func(x, y reconciler.SeatReport) int { return rank(y) - rank(x) })
	rows := make([][]term.Cell, len(seats))
	for i, seat := range seats {
		rows[i] = []term.Cell{
			{Style: term.Bold, Text: seat.Name}, {Style: statusStyle(seat.Status), Text: string(seat.Status)}, {Text: fmt.Sprint(seat.Queued)},
			{Text: budget.Bill(seat.Spent, seat.Notional)}, {Text: cmp.Or(o.Doing[seat.Name], remarks(seat))},
		}
	}
	a.out.Table([]string{"SEAT", "STATUS", "QUEUED", "SPENT", "DOING"}, rows)
}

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
