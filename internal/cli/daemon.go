package cli

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"os"
	"time"

	"github.com/spf13/cobra"

	"corpus/internal/census"
	"corpus/internal/project"
	"corpus/internal/supervisor"
	"corpus/internal/term"
	"corpus/internal/work"
	"corpus/reconciler"
	"corpus/spec"
)

const metricsUsage = "serve Prometheus metrics at /metrics on this `ADDRESS`, such as 127.0.0.1:9464"

// LoopMain runs corpus-reconcile with the process's arguments and returns its exit code.
func LoopMain(metrics func(*reconciler.Reconciler) http.Handler) int {
	return execute(func(a *app) *cobra.Command {
		var address, machine string
		cmd := &cobra.Command{
			Use:     "corpus-reconcile",
			Short:   "Run corpus's loop in the foreground",
			Long:    "Run corpus's loop in the foreground: apply what is confirmed, and schedule, wake and restart seats.\nStopping it disturbs no run; `corpus down` ends those.",
			Version: project.Version(), Args: cobra.NoArgs,
			RunE: a.asOperator(func(ctx context.Context, r *reconciler.Reconciler, _ []string) error {
				r.Project = r.Project.Main()
				if err := r.Become(ctx, machine); err != nil {
					return err
				}
				log := slog.New(slog.NewTextHandler(os.Stderr, nil))
				if a.json {
					log = slog.New(slog.NewJSONHandler(os.Stderr, nil))
				}
				if address != "" {
					listener, err := new(net.ListenConfig).Listen(ctx, "tcp", address)
					if err != nil {
						return fmt.Errorf("serve metrics: %w", err)
					}
					server := &http.Server{Handler: metrics(r), ReadHeaderTimeout: 10 * time.Second}
					defer server.Close()
					go func() { _ = server.Serve(listener) }() // It ends when it is closed.
					log.Info("serving metrics", "address", listener.Addr())
				}
				return r.Serve(ctx, census.Loop, "", func() error { return r.RunLoop(ctx, log) })
			}),
		}
		cmd.Flags().StringVar(&address, "metrics", "", metricsUsage)
		cmd.Flags().StringVar(&machine, "machine", "", machineUsage)
		cmd.Flags().BoolVar(&a.json, "json", false, "log as JSON")
		return cmd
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
			return r.Serve(cmd.Context(), census.Supervisor, args[0], func() error { return supervisor.Run(cmd.Context(), r, args[0]) })
		},
	}
}

func (a *app) step() *cobra.Command {
	return &cobra.Command{
		Use: reconciler.StepCommand + " STEP", Hidden: true, Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			ctx := cmd.Context()
			r, err := a.open(context.WithoutCancel(ctx))
			if err != nil {
				return err
			}
			return r.Serve(ctx, census.Step, args[0], func() error { return work.In(r).Step(ctx, args[0]) })
		},
	}
}
