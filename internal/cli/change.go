package cli

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"corpus/internal/confirm"
	"corpus/internal/project"
	"corpus/internal/term"
	"corpus/reconciler"
	"corpus/spec"
	"corpus/state"
)

func (a *app) validate() *cobra.Command {
	return a.withJSON(&cobra.Command{
		Use: "validate", Short: "Check the declarations", GroupID: groupChange, Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			p, err := project.Find(".")
			if err != nil {
				return err
			}
			result := reconciler.Load(cmd.Context(), p)
			verdict := struct {
				Valid       bool             `json:"valid"`
				Diagnostics spec.Diagnostics `json:"diagnostics"`
			}{result.Err() == nil, append(spec.Diagnostics{}, result.Diagnostics...)}
			err = show(a, verdict, func() {
				if a.printDiagnostics(result.Diagnostics); verdict.Valid {
					a.out.Linef("The declarations are valid: %s on %s.", count(len(result.Roster.Seats), "seat"), count(len(result.Roster.Hosts), "host"))
				}
			})
			if err == nil && !verdict.Valid {
				err = exitCode(exitFailed)
			}
			return err
		},
	})
}

// review loads the declarations and plans.
func (a *app) review(ctx context.Context) (*reconciler.Reconciler, *reconciler.Review, error) {
	r, want, err := a.declared(ctx)
	if err != nil {
		return nil, nil, err
	}
	v, err := r.Review(ctx, want)
	return r, v, err
}

func (a *app) plan() *cobra.Command {
	var check bool
	cmd := a.withJSON(&cobra.Command{
		Use: "plan", Short: "Show what would change", GroupID: groupChange, Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			_, v, err := a.review(cmd.Context())
			if err != nil {
				return err
			}
			err = show(a, v, func() {
				a.printIgnored(v.Ignored)
				a.printPlan(v)
				a.printNextStep(v)
			})
			if err == nil && check && v.Pending() {
				err = exitCode(exitPending)
			}
			return err
		},
	})
	cmd.Flags().BoolVar(&check, "check", false, "exit 3 if a change is pending")
	return cmd
}

func (a *app) confirm() *cobra.Command {
	life := durationFlag(confirm.DefaultLife)
	cmd := &cobra.Command{
		Use: "confirm ID...", Short: "Sign a confirmation for a plan, or for single actions", GroupID: groupChange, Args: cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, ids []string) error {
			r, v, err := a.review(cmd.Context())
			if err != nil {
				return err
			}
			actions, err := v.Select(ids...)
			if err != nil {
				return err
			}
			if len(actions) == 0 {
				a.notef(term.Plain, "The plan has nothing to confirm.")
				return nil
			}
			path, err := r.Confirm(cmd.Context(), v, actions, time.Duration(life))
			if err != nil {
				return err
			}
			a.out.Linef("%s", path)
			for _, lack := range v.Lacking(actions) {
				a.notef(term.Warn, "Not enough yet: %s.", lack)
			}
			if _, running, _ := r.Loop(cmd.Context()); running {
				a.notef(term.Plain, "Confirmed %s, for the loop to apply. See `corpus status`.", count(len(actions), "action"))
			} else {
				a.notef(term.Plain, "Confirmed %s. Next: `corpus apply`.", count(len(actions), "action"))
			}
			return nil
		},
	}
	cmd.Flags().Var(&life, "expires", "how long the confirmation lasts")
	return cmd
}

func (a *app) apply() *cobra.Command {
	var yes bool
	cmd := &cobra.Command{
		Use: "apply", Short: "Apply what is confirmed", GroupID: groupChange, Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			ctx := cmd.Context()
			r, want, err := a.declared(ctx)
			if err != nil {
				return err
			}
			apply := r.Apply
			if yes {
				apply = r.ApplyAll
			} else if a.interactive() {
				if err := a.offer(ctx, r, want); err != nil {
					return err
				}
			}
			applied, err := apply(ctx, want)
			a.printIgnored(applied.Ignored)
			a.printReceipts(applied)
			if err != nil {
				return err
			}
			return a.finishApply(ctx, r, applied)
		},
	}
	cmd.Flags().BoolVarP(&yes, "yes", "y", false, "confirm the whole plan first")
	return cmd
}

// offer shows the plan and, if the operator agrees, confirms exactly what was shown.
func (a *app) offer(ctx context.Context, r *reconciler.Reconciler, want spec.Roster) error {
	v, err := r.Review(ctx, want)
	if err != nil || len(v.Waiting()) == 0 {
		return err
	}
	a.printPlan(v)
	if agreed, err := a.agree(ctx, "Confirm and apply?"); err != nil || !agreed {
		return err
	}
	_, err = r.Confirm(ctx, v, v.Waiting(), confirm.DefaultLife)
	return err
}

// finishApply carries out what was applied, and says what is left to do.
func (a *app) finishApply(ctx context.Context, r *reconciler.Reconciler, applied reconciler.Applied) error {
	_ = a.out.Flush() // Its error is reported at the end.
	stop := a.progress.Show("making desks and starting residents")
	repairs, err := r.Enact(ctx)
	stop()
	for _, receipt := range applied.Receipts {
		delete(repairs, receipt.Target) // That was the action's own work.
	}
	for _, name := range spec.Names(repairs) {
		a.out.Linef("Repaired %s: %s.", name, repairs[name])
	}
	if err != nil {
		return err
	}
	if err := r.Publish(ctx); err != nil {
		a.notef(term.Warn, "%v. `corpus sync` tries again, and so does the loop.", err)
	}
	for _, refusal := range applied.Refused {
		a.notef(term.Bad, "Refused: %s.", refusal)
	}
	left := applied.Remaining
	switch waiting := left.Waiting(); {
	case len(applied.Refused) > 0:
		a.printNextStep(left)
		return exitCode(exitFailed)
	case len(waiting) > 0:
		if !a.interactive() {
			a.printPlan(left)
		}
		a.printNextStep(left)
		return exitCode(exitPending)
	case len(applied.Receipts) == 0:
		a.printPlan(left)
	default:
		a.notef(term.Plain, "Next: %s.", afterApply(ctx, r, applied.Receipts))
	}
	return nil
}

func afterApply(ctx context.Context, r *reconciler.Reconciler, receipts []state.Receipt) string {
	status, _ := r.Status(ctx) // The advice is only less apt without it.
	needsLoop := func(seat reconciler.SeatReport) bool { return seat.Residency != spec.OnDemand }
	addsWork := func(receipt state.Receipt) bool {
		return slices.Contains([]reconciler.Kind{reconciler.GoalAdd, reconciler.GoalUpdate}, reconciler.Kind(receipt.Kind))
	}
	var advice []string
	if !status.Loop.Running && slices.ContainsFunc(status.Seats, needsLoop) {
		advice = append(advice, "`corpus up` starts the loop, which schedules, watches and restarts seats")
	}
	if slices.ContainsFunc(receipts, addsWork) {
		advice = append(advice, "`corpus ready` lists the requests that can start")
	}
	return cmp.Or(strings.Join(advice, "; "), "`corpus ask SEAT TEXT` gives a seat work, and `corpus status` shows them all")
}
