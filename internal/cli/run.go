package cli

import (
	"cmp"
	"context"
	"errors"

	"github.com/spf13/cobra"

	"corpus/internal/project"
	"corpus/internal/term"
	"corpus/reconciler"
	"corpus/state"
)

func (a *app) up() *cobra.Command {
	var metrics, machine string
	cmd := &cobra.Command{
		Use: "up", Short: "Start the loop, detached", GroupID: groupRun, Args: cobra.NoArgs,
		RunE: a.asOperator(func(ctx context.Context, r *reconciler.Reconciler, _ []string) error {
			if err := r.Become(ctx, machine); err != nil {
				return err
			}
			loop, started, err := r.Up(ctx, "--metrics="+metrics)
			if err != nil {
				return err
			}
			if started {
				a.out.Linef("The loop is running as process %d. See `corpus status` and `corpus logs`; `corpus down` stops it.", loop.PID)
			} else {
				a.out.Linef("The loop is already running, as process %d.", loop.PID)
			}
			return nil
		}),
	}
	cmd.Flags().StringVar(&metrics, "metrics", "", metricsUsage)
	cmd.Flags().StringVar(&machine, "machine", "", machineUsage)
	return cmd
}

func (a *app) down() *cobra.Command {
	return &cobra.Command{
		Use: "down", Short: "Stop the loop and every run on this machine", GroupID: groupRun, Args: cobra.NoArgs,
		RunE: a.inProject(func(ctx context.Context, p project.Project, _ []string) error {
			stopped, err := reconciler.Down(ctx, p)
			if err != nil {
				return errors.Join(err, stopped.Untold)
			}
			a.out.Linef("Stopped %s, and no loop is running. Messages wait for `corpus up`.", count(stopped.Runs, "run"))
			if !errors.Is(stopped.Untold, state.ErrUnreachable) {
				return stopped.Untold
			}
			a.notef(term.Warn, "The database cannot be reached. What the runs spent is kept here, and is counted at the next command in this clone that reaches it.")
			return nil
		}),
	}
}

func (a *app) pause() *cobra.Command {
	return &cobra.Command{
		Use: "pause [SEAT]", Short: "Start no new turn, for one seat or for all", GroupID: groupRun,
		Args: cobra.MaximumNArgs(1), ValidArgsFunction: a.completeSeat,
		RunE: a.asOperator(func(ctx context.Context, r *reconciler.Reconciler, args []string) error {
			err := r.Pause(ctx, optional(args))
			if err == nil {
				a.out.Linef("Paused %s. Running turns finish, and messages wait for `corpus resume`.", cmp.Or(optional(args), "every seat"))
			}
			return err
		}),
	}
}

func (a *app) resume() *cobra.Command {
	return &cobra.Command{
		Use: "resume [SEAT]", Short: "Lift a pause or a block, and deliver parked messages", GroupID: groupRun,
		Args: cobra.MaximumNArgs(1), ValidArgsFunction: a.completeSeat,
		RunE: a.asOperator(func(ctx context.Context, r *reconciler.Reconciler, args []string) error {
			err := r.Resume(ctx, optional(args))
			if err == nil {
				a.out.Linef("Resumed %s. See `corpus status`.", cmp.Or(optional(args), "every seat"))
			}
			return err
		}),
	}
}

func (a *app) stop() *cobra.Command {
	return &cobra.Command{
		Use: "stop SEAT", Short: "End a seat's run; the seat stays", GroupID: groupRun,
		Args: cobra.ExactArgs(1), ValidArgsFunction: a.completeSeat,
		RunE: a.asOperator(func(ctx context.Context, r *reconciler.Reconciler, args []string) error {
			stopped, err := r.Stop(ctx, args[0])
			if err == nil && stopped {
				a.out.Linef("Stopped the run of %s. `corpus pause %[1]s` keeps it from starting another.", args[0])
			} else if err == nil {
				a.out.Linef("%s has no run.", args[0])
			}
			return err
		}),
	}
}
