package cli

import (
	"context"
	"strings"

	"github.com/spf13/cobra"

	"corpus/internal/doctor"
	"corpus/internal/term"
	"corpus/reconciler"
)

func (a *app) doctor() *cobra.Command {
	var live bool
	cmd := a.withJSON(&cobra.Command{
		Use: "doctor", Short: "Try git, the store, confinement and each host for real", GroupID: groupSetup, Args: cobra.NoArgs,
		RunE: a.asOperator(func(ctx context.Context, r *reconciler.Reconciler, _ []string) error {
			return a.showFindings(func(found func(doctor.Finding)) { doctor.Examine(ctx, r, live, found) })
		}),
	})
	cmd.Flags().BoolVar(&live, "live", false, "also prove each host's login with one small, paid turn")
	return cmd
}

// showFindings prints findings as they are made, and fails if any did.
func (a *app) showFindings(examine func(found func(doctor.Finding))) error {
	var report struct {
		Checks []doctor.Finding `json:"checks"`
	}
	failed := false
	examine(func(f doctor.Finding) {
		if report.Checks, failed = append(report.Checks, f), failed || !f.OK; !a.json {
			a.printFinding(f)
		}
	})
	err := show(a, report, func() {})
	if err == nil && failed {
		err = exitCode(exitFailed)
	}
	return err
}

func (a *app) printFinding(f doctor.Finding) {
	switch {
	case f.Skipped:
		a.out.Print(term.Faint, "skip  ")
	case f.OK:
		a.out.Print(term.Good, "ok    ")
	default:
		a.out.Print(term.Bad, "FAIL  ")
	}
	a.out.Linef("%s: %s", f.Check, strings.ReplaceAll(f.Detail, "\n", "\n      "))
	_ = a.out.Flush() // Its error is reported at the end.
}
