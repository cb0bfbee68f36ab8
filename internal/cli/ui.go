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
			if a.err.Terminal {
				link, remove, err := server.Shortcut()
				if err != nil {
					return err
				}
				defer remove()
				a.notef(term.Bold, "Click %s", link)
			}
			a.notef(term.Plain, "To use the address below, paste it: a click would show it to seats, and whoever has it can confirm. Ctrl-C stops serving, and disturbs no seat.")
			a.out.Linef("%s", server.Address())
			if err := a.out.Flush(); err != nil {
				return err
			}
			return server.Serve(ctx)
		}),
	}
	cmd.Flags().Uint16Var(&port, "port", 0, "the port on 127.0.0.1 (default any that is free)")
	return cmd
}
