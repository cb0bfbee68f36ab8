package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"corpus/internal/budget"
	"corpus/internal/plain"
	"corpus/internal/term"
	"corpus/internal/tui"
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
		a.out.Printf(term.Warn, "! %s\n", plain.Line(matter.Text))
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
