package cli

import (
	"context"

	"github.com/spf13/cobra"

	"corpus/internal/term"
	"corpus/reconciler"
)

func (a *app) sync() *cobra.Command {
	return a.withJSON(&cobra.Command{
		Use: "sync", Short: "Commit and push the lockers' files, and no others", GroupID: groupRecord, Args: cobra.NoArgs,
		RunE: a.asOperator(func(ctx context.Context, r *reconciler.Reconciler, _ []string) error {
			synced, err := r.Sync(ctx)
			for _, notice := range synced.Notices {
				a.notef(term.Warn, "%s", notice)
			}
			if err != nil {
				return err
			}
			return show(a, synced, func() {
				a.out.Linef("Committed %s.", count(len(synced.Files), "locker file"))
				if synced.Remote != "" {
					a.out.Linef("This clone and %s are in step.", synced.Remote)
				}
			})
		}),
	})
}
