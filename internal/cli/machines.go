package cli

import (
	"context"
	"fmt"
	"strconv"

	"github.com/spf13/cobra"

	"corpus/internal/term"
	"corpus/internal/verb"
	"corpus/reconciler"
)

const machineUsage = "make this clone the machine called `NAME`, which it then stays"

func (a *app) machine() *cobra.Command {
	return parent("machine", "List the machines, or give up one that is lost", groupRun, a.machineList(), a.machineGone())
}

func (a *app) machineList() *cobra.Command {
	return a.withJSON(&cobra.Command{
		Use: "list", Short: "Show which machines can be heard", Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			status, err := call(cmd.Context(), a, verb.Status(), verb.None{})
			if err != nil {
				return err
			}
			return show(a, struct {
				Machines []reconciler.MachineReport `json:"machines"`
			}{append([]reconciler.MachineReport{}, status.Machines...)}, func() { a.printMachines(status.Machines) })
		},
	})
}

func (a *app) printMachines(machines []reconciler.MachineReport) {
	if len(machines) == 0 {
		a.out.Linef("No machines are declared, so every seat lives on this one.")
		return
	}
	rows := make([][]term.Cell, len(machines))
	for i, m := range machines {
		style, remark := term.Bad, ""
		if m.Status == "up" {
			style = term.Good
		}
		if m.Here {
			remark = "this one"
		}
		rows[i] = []term.Cell{{Style: term.Bold, Text: m.Name}, {Style: style, Text: m.Status}, {Text: strconv.Itoa(m.Seats)}, {Text: strconv.Itoa(m.Turns)}, {Text: remark}}
	}
	a.out.Table([]string{"MACHINE", "STATUS", "SEATS", "TURNS", ""}, rows)
}

func (a *app) machineGone() *cobra.Command {
	var yes bool
	cmd := &cobra.Command{
		Use: "gone NAME", Short: "Confirm that a silent machine runs nothing any more", Args: cobra.ExactArgs(1),
		RunE: a.asOperator(func(ctx context.Context, r *reconciler.Reconciler, args []string) error {
			if err := a.insist(ctx, yes, fmt.Sprintf("Machine %s must be switched off or lost: its turns will count as failed.", args[0])); err != nil {
				return err
			}
			runs, err := r.Dismiss(ctx, args[0])
			if err == nil {
				a.out.Linef("Machine %s has gone, with %s. Next: move its seats in the roster, or run `corpus up --machine %[1]s` in another clone.", args[0], count(runs, "run"))
			}
			return err
		}),
	}
	cmd.Flags().BoolVarP(&yes, "yes", "y", false, "do not ask")
	return cmd
}
