package cli

import (
	"context"

	"github.com/spf13/cobra"

	"corpus/internal/term"
	"corpus/internal/verb"
)

// perform does a verb and prints its result.
func perform[In, Out any](ctx context.Context, a *app, v verb.Verb[In, Out], in In, human func(Out)) error {
	out, err := call(ctx, a, v, in)
	if err != nil {
		return err
	}
	return show(a, out, func() { human(out) })
}

// printCreated tells a person what has been made, and a script only its id.
func (a *app) printCreated(id, format string, args ...any) {
	if a.out.Terminal {
		a.out.Linef(format, args...)
	} else {
		a.out.Linef("%s", id)
	}
}

// withLimit gives a list the --limit flag.
func withLimit(cmd *cobra.Command, n *uint, usual uint) *cobra.Command {
	cmd.Flags().UintVarP(n, "limit", "n", usual, "show at most `N`, or with 0 all")
	return cmd
}

func (a *app) noteMore(more bool) {
	if more {
		a.notef(term.Warn, "There are more: raise --limit, or set it to 0 for all.")
	}
}
