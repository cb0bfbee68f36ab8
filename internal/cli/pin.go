package cli

import (
	"github.com/spf13/cobra"

	"corpus/internal/term"
	"corpus/internal/verb"
	"corpus/state"
)

func (a *app) pin() *cobra.Command {
	return parent("pin", "Pin lines that pass to every holder of a seat", groupRecord, a.pinAdd(), a.pinList(), a.pinRemove())
}

func (a *app) pinAdd() *cobra.Command {
	return a.withJSON(&cobra.Command{
		Use: "add SEAT TEXT", Short: "Pin a line", Args: cobra.MinimumNArgs(2), ValidArgsFunction: a.completeSeat,
		RunE: func(cmd *cobra.Command, args []string) error {
			text, err := a.text(args[1:])
			if err != nil {
				return err
			}
			return perform(cmd.Context(), a, verb.PinAdd(), verb.PinAddInput{Seat: args[0], Text: text}, func(pin state.Pin) {
				a.printMade(pin.ID, "Every later holder is told, until `corpus pin remove %s --why TEXT`.")
			})
		},
	})
}

func (a *app) pinList() *cobra.Command {
	var all bool
	cmd := face(a, &cobra.Command{
		Use: "list [SEAT]", Short: "List a seat's pinned lines", Args: cobra.MaximumNArgs(1), ValidArgsFunction: a.completeSeat,
	}, verb.PinList(), func(args []string) verb.PinListInput {
		return verb.PinListInput{Seat: optional(args), All: all}
	}, func(list verb.PinListOutput) {
		for _, pin := range list.Pins {
			a.printPin(pin)
		}
		if len(list.Pins) == 0 {
			a.out.Linef("Nothing is pinned.")
		}
	})
	cmd.Flags().BoolVar(&all, "all", false, "also list the lines that were last unpinned, and why")
	return cmd
}

func (a *app) printPin(pin state.Pin) {
	a.out.Printf(term.Bold, "%s  %s", pin.ID, pin.Author)
	a.out.Linef("  %s", pin.Text)
	if !pin.Unpinned.IsZero() {
		a.printIndented(term.Faint, "    ", "unpinned by "+pin.Unpinner+": "+pin.Reason)
	}
}

func (a *app) pinRemove() *cobra.Command {
	var why string
	cmd := face(a, &cobra.Command{
		Use: "remove ID --why TEXT", Short: "Unpin a line, with a reason", Args: cobra.ExactArgs(1),
	}, verb.PinRemove(), func(args []string) verb.PinRemoveInput {
		return verb.PinRemoveInput{ID: args[0], Why: why}
	}, a.printPin)
	cmd.Flags().StringVar(&why, "why", "", "why later holders no longer need it, as `TEXT`")
	required(cmd, "why")
	return cmd
}
