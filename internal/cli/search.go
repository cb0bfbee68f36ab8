package cli

import (
	"strings"

	"github.com/spf13/cobra"

	"corpus/internal/term"
	"corpus/internal/verb"
	"corpus/state"
)

func (a *app) search() *cobra.Command {
	var kind string
	var most uint
	cmd := a.withJSON(&cobra.Command{
		Use: "search WORD...", Short: "Search findings, obligations, batons, rolls and lockers", GroupID: groupRecord, Args: cobra.MinimumNArgs(1),
		Long: "Search findings, obligations, batons, rolls and lockers for what has every word.\n" +
			"Words in double quotes are a phrase, and a word that ends in * has any ending.",
		RunE: func(cmd *cobra.Command, args []string) error {
			in := verb.SearchInput{Query: strings.Join(args, " "), Kind: state.DocKind(kind), Limit: limit(most)}
			return perform(cmd.Context(), a, verb.Search(), in, func(found verb.SearchOutput) {
				for _, hit := range found.Hits {
					a.out.Printf(term.Bold, "%s %s", hit.Kind, strings.ReplaceAll(hit.ID, "\n", `\n`))
					a.out.Printf(term.Faint, "  %s\n", strings.TrimSpace(hit.Seat+"  "+string(hit.Status)))
					a.printIndented(term.Plain, "    ", hit.Excerpt)
					a.printCorrections(hit.Corrections)
				}
				if a.noteMore(found.More); len(found.Hits) == 0 {
					a.notef(term.Plain, "Nothing has all of those words.")
				}
			})
		},
	})
	cmd.Flags().StringVar(&kind, "kind", "", "only this `KIND`: finding, obligation, baton, roll or locker")
	return withLimit(cmd, &most, 20)
}
