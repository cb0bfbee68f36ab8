package cli

import (
	"context"

	"github.com/spf13/cobra"

	"corpus/internal/term"
	"corpus/internal/web"
	"corpus/reconciler"
)

func (a *app) ui() *cobra.Command {
	var port uint16
	cmd := &cobra.Command{
		Use: "ui", Short: "Serve the organisation's pages to your browser", GroupID: groupRun, Args: cobra.NoArgs,
		RunE: a.asOperator(func(ctx context.Context, r *reconciler.Reconciler, _ []string) error {
			server, err := web.Listen(ctx, r, port)
			if err != nil {
				return err
			}
			a.out.Linef("%s", server.Address())
			a.notef(term.Plain, "Open that address, and keep it to yourself: whoever has it can confirm. Ctrl-C stops serving, and disturbs no seat.")
			return server.Serve(ctx)
		}),
	}
	cmd.Flags().Uint16Var(&port, "port", 0, "the port on 127.0.0.1 (default any that is free)")
	return cmd
}
