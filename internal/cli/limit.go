package cli

import (
	"github.com/spf13/cobra"

	"corpus/internal/term"
)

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
