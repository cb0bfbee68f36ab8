package cli

import (
	"context"
	"encoding/json"
	"errors"
	"log/slog"
	"os"

	"github.com/spf13/cobra"

	"corpus/internal/project"
	"corpus/internal/supervisor"
	"corpus/internal/term"
	"corpus/reconciler"
	"corpus/spec"
)

// LoopMain runs corpus-reconcile with the process's arguments and returns its exit code.
func LoopMain() int {
	return execute(func(a *app) *cobra.Command {
		return &cobra.Command{
			Use:     "corpus-reconcile",
			Short:   "Run corpus's loop in the foreground",
			Long:    "Run corpus's loop in the foreground: apply what is confirmed, and schedule, wake and restart seats.\nStopping it disturbs no run; `corpus down` ends those.",
			Version: project.Version(), Args: cobra.NoArgs,
			RunE: a.asOperator(func(ctx context.Context, r *reconciler.Reconciler, _ []string) error {
				r.Project = r.Project.Main()
				return r.RunLoop(ctx, slog.New(slog.NewTextHandler(os.Stderr, nil)))
			}),
		}
	})
}

func (a *app) evaluate() *cobra.Command {
	return &cobra.Command{
		Use: reconciler.LoadCommand, Hidden: true, Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			p, err := project.Find(".")
			if err != nil {
				return err
			}
			return term.JSONLine(a.out, reconciler.Load(cmd.Context(), p))
		},
	}
}

func (a *app) evaluateEdit() *cobra.Command {
	return &cobra.Command{
		Use: reconciler.RewriteCommand, Hidden: true, Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			var edit spec.Edit
			p, err := project.Find(".")
			if err := errors.Join(err, json.NewDecoder(a.in).Decode(&edit)); err != nil {
				return err
			}
			return term.JSONLine(a.out, reconciler.Rewrite(cmd.Context(), p, edit))
		},
	}
}

func (a *app) supervise() *cobra.Command {
	return &cobra.Command{
		Use: reconciler.SuperviseCommand + " RUN", Hidden: true, Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			r, err := a.open(cmd.Context())
			if err != nil {
				return err
			}
			return supervisor.Run(cmd.Context(), r, args[0])
		},
	}
}
