package cli

import (
	"context"
	"strconv"
	"time"

	"github.com/spf13/cobra"

	"corpus/internal/term"
	"corpus/internal/transcript"
	"corpus/reconciler"
	"corpus/state"
)

func (a *app) history() *cobra.Command {
	var last uint
	var diffs bool
	cmd := a.withJSON(&cobra.Command{
		Use: "history [TARGET]", Short: "List the receipts of applied actions, oldest first", GroupID: groupChange,
		Args: cobra.MaximumNArgs(1), ValidArgsFunction: a.completeSeat,
		RunE: a.asOperator(func(ctx context.Context, r *reconciler.Reconciler, args []string) error {
			receipts, err := state.Read(ctx, r.Store, func(tx *state.Tx) []state.Receipt { return tx.Receipts(optional(args), limit(last)) })
			if err != nil {
				return err
			}
			return show(a, struct {
				Receipts []state.Receipt `json:"receipts"`
			}{append([]state.Receipt{}, receipts...)}, func() { a.printHistory(receipts, optional(args), diffs) })
		}),
	})
	cmd.Flags().UintVarP(&last, "last", "n", 0, "show only the last `N`")
	cmd.Flags().BoolVar(&diffs, "diff", false, "show what each changed")
	return cmd
}

func (a *app) printHistory(receipts []state.Receipt, target string, diffs bool) {
	switch {
	case len(receipts) == 0 && target != "":
		a.out.Linef("No action has had %q as its target. `corpus history` lists them all.", target)
		return
	case len(receipts) == 0:
		a.out.Linef("Nothing has been applied yet. `corpus plan` shows what could be.")
		return
	}
	var rows [][]term.Cell
	for _, r := range receipts {
		when := r.At.Local().Format(time.DateTime)
		if diffs {
			a.out.Printf(term.Bold, "%d  %s %s", r.Seq, r.Kind, r.Target)
			a.out.Printf(term.Faint, "  %s  %s  %s\n", reconciler.Short(r.ID), when, r.Signer)
			a.printChanges(r.Changes)
			continue
		}
		_, style := mark(reconciler.Kind(r.Kind).Effect())
		rows = append(rows, []term.Cell{
			{Text: strconv.FormatInt(r.Seq, 10)}, {Text: when}, {Style: term.Faint, Text: reconciler.Short(r.ID)},
			{Style: style, Text: r.Kind}, {Text: r.Target}, {Text: transcript.Fold(r.Reason)},
		})
	}
	if !diffs {
		a.out.Table([]string{"#", "APPLIED", "ID", "KIND", "TARGET", "REASON"}, rows)
	}
}
