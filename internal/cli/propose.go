package cli

import (
	"context"

	"github.com/spf13/cobra"

	"corpus/internal/verb"
	"corpus/reconciler"
)

func (a *app) decline() *cobra.Command {
	var why string
	return withWhy(&cobra.Command{
		Use: "decline NAME --why TEXT", Short: "Turn down a proposed seat", GroupID: groupChange, Args: cobra.ExactArgs(1),
		RunE: a.asOperator(func(ctx context.Context, r *reconciler.Reconciler, args []string) error {
			err := r.Decline(ctx, args[0], why)
			if err == nil {
				a.out.Linef("Declined %s. It will not be proposed again, though you can still declare it.", args[0])
			}
			return err
		}),
	}, &why)
}

func (a *app) propose() *cobra.Command {
	var in verb.ProposeInput
	cmd := a.withJSON(&cobra.Command{
		Use: "propose NAME --duty TEXT --reason TEXT", Short: "Propose a new seat to the operator", GroupID: groupWork, Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			in.Name = args[0]
			return perform(cmd.Context(), a, verb.ProposeSeat(), in, func(proposed verb.Proposed) {
				a.printMade(proposed.Name, "Proposed %s. The operator finds it in `corpus plan`.")
			})
		},
	})
	flags := cmd.Flags()
	flags.StringVar(&in.Duty, "duty", "", "what it would do")
	flags.StringVar(&in.Reason, "reason", "", "the recurring work that makes it necessary")
	flags.StringVar(&in.Role, "role", "", "its role")
	flags.StringVar(&in.Host, "host", "", "its host (default yours)")
	flags.StringVar(&in.Residency, "residency", "", "when it is awake")
	flags.StringVar(&in.Every, "every", "", "its cadence, if it is scheduled")
	flags.StringArrayVar(&in.Owns, "owns", nil, "a `FOLDER` that it alone would write")
	flags.StringVar(&in.Options, "options", "", "its host's options, as `JSON` (default yours)")
	flags.StringVar(&in.Replaces, "replaces", "", "the `SEAT` to evict for it")
	required(cmd, "duty", "reason")
	return cmd
}
