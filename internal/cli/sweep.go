package cli

import (
	"context"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"corpus/internal/term"
	"corpus/reconciler"
)

func (a *app) sweep() *cobra.Command {
	return a.withJSON(&cobra.Command{
		Use: "sweep", Short: "Test every seat for eviction now; nothing is removed", GroupID: groupChange, Args: cobra.NoArgs,
		RunE: a.asOperator(func(ctx context.Context, r *reconciler.Reconciler, _ []string) error {
			swept, err := r.Sweep(ctx)
			if err != nil {
				return err
			}
			return show(a, swept, func() { a.printSweep(swept) })
		}),
	})
}

func (a *app) printSweep(swept reconciler.Swept) {
	candidates := 0
	for _, seat := range swept.Seats {
		a.out.Print(term.Bold, seat.Seat+": ")
		switch {
		case seat.Candidate:
			candidates++
			a.out.Print(term.Bad, "candidate for eviction\n")
			a.printIndented(term.Plain, "    ", strings.Join(append(seat.Evidence, seat.Cost), "\n"))
		case !seat.KeptUntil.IsZero():
			a.out.Linef("kept until %s", seat.KeptUntil.Local().Format(time.DateTime))
		default:
			a.out.Print(term.Good, "stays\n")
		}
		a.printIndented(term.Faint, "    not measured: ", strings.Join(seat.Unmeasured, "\n"))
	}
	for _, name := range swept.Suggested {
		a.out.Linef("Practices suggest a new seat, %s.", name)
	}
	if candidates+len(swept.Suggested) == 0 {
		a.out.Linef("No seat is a candidate for eviction.")
		return
	}
	a.notef(term.Plain, "Nothing has been removed or added. Next: `corpus plan`.")
}

// withWhy gives a command the --why flag, which it needs.
func withWhy(cmd *cobra.Command, why *string) *cobra.Command {
	cmd.Flags().StringVar(why, "why", "", "the reason, for the history")
	required(cmd, "why")
	return cmd
}

func (a *app) keep() *cobra.Command {
	var why string
	return withWhy(&cobra.Command{
		Use: "keep SEAT --why TEXT", Short: "Decline to evict a seat", GroupID: groupChange,
		Args: cobra.ExactArgs(1), ValidArgsFunction: a.completeSeat,
		RunE: a.asOperator(func(ctx context.Context, r *reconciler.Reconciler, args []string) error {
			until, err := r.Keep(ctx, args[0], why)
			if err == nil {
				a.out.Linef("Kept %s. The sweep leaves it alone until %s.", args[0], until.Local().Format(time.DateTime))
			}
			return err
		}),
	}, &why)
}
