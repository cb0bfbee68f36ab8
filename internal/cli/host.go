package cli

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"

	"github.com/spf13/cobra"

	"corpus/internal/conformance"
	"corpus/internal/doctor"
	"corpus/internal/hosts"
	"corpus/reconciler"
	"corpus/spec"
)

func (a *app) host() *cobra.Command {
	return parent("host", "Sign a host in, or check its plugin", groupSetup, a.hostLogin(), a.hostCheck())
}

func (a *app) hostLogin() *cobra.Command {
	return &cobra.Command{
		Use: "login NAME", Short: "Run the agent program's own sign-in for a host", Args: cobra.ExactArgs(1),
		Long: "Run the agent program's own sign-in for one of the roster's hosts. The program keeps its login in a\n" +
			"folder of corpus's, apart from your own settings, and it serves every organisation with a host of that name.",
		RunE: a.asOperator(func(ctx context.Context, r *reconciler.Reconciler, args []string) error {
			declared := reconciler.Load(ctx, r.Project)
			if err := declared.Err(); err != nil {
				return err
			}
			trials, err := doctor.Trials(ctx, r, declared.Roster, args[0])
			if err != nil {
				return err
			}
			if err := trials[0].Login(ctx); err != nil {
				return err
			}
			detail, err := doctor.Handshake(ctx, trials[0])
			if err != nil {
				return err
			}
			a.out.Linef("Host %s: %s. Next: `corpus doctor --live` proves it with one small turn.", args[0], detail)
			return r.SignedIn(ctx, args[0])
		}),
	}
}

func (a *app) hostCheck() *cobra.Command {
	var live bool
	var options string
	cmd := a.withJSON(&cobra.Command{
		Use: "check NAME", Short: "Run the conformance suite on a host's plugin", Args: cobra.ExactArgs(1),
		Long: "Run the conformance suite on one of the roster's hosts, or else on the plugin corpus-host-NAME.\n" +
			"If a model answers, the checks that take a turn cost money, and run only with --live.",
		RunE: a.asOperator(func(ctx context.Context, r *reconciler.Reconciler, args []string) error {
			var given spec.Options
			if err := json.Unmarshal([]byte(options), &given); err != nil {
				return usagef("--options takes a JSON object: %w", err)
			}
			trial, err := trialOf(ctx, r, args[0], given)
			if err != nil {
				return err
			}
			return a.showFindings(func(found func(doctor.Finding)) {
				for _, check := range conformance.Checks(trial, live) {
					found(outcomeOf(ctx, check))
				}
			})
		}),
	})
	cmd.Flags().BoolVar(&live, "live", false, "also take the turns that a model is paid for, about ten small ones")
	cmd.Flags().StringVar(&options, "options", "{}", "give the host these options, as `JSON`, over the roster's")
	return cmd
}

// trialOf prepares to check a declared host or, failing that, a plugin by itself.
func trialOf(ctx context.Context, r *reconciler.Reconciler, name string, given spec.Options) (hosts.Trial, error) {
	declared := reconciler.Load(ctx, r.Project)
	host, ok := declared.Roster.Hosts[name]
	if !ok {
		binary, err := r.Catalog().Find(ctx, name)
		if err != nil && declared.Err() != nil {
			err = fmt.Errorf("%w, and the roster does not load: see `corpus validate`", err)
		}
		return conformance.Alone(r.Project, name, binary, given), err
	}
	trials, err := doctor.Trials(ctx, r, declared.Roster, name)
	if err != nil {
		return hosts.Trial{}, err
	}
	// A seat's own options say what that seat does, which a check must not set off.
	trial, options := doctor.Cheapest(trials), spec.Options{}
	maps.Copy(options, host.Options)
	maps.Copy(options, given)
	trial.Seat.Options = options
	return trial, nil
}

func outcomeOf(ctx context.Context, check conformance.Check) doctor.Finding {
	if check.Skip != "" {
		return doctor.Finding{Check: check.Name, OK: true, Skipped: true, Detail: check.Skip}
	}
	if err := check.Run(ctx); err != nil {
		return doctor.Finding{Check: check.Name, Detail: err.Error()}
	}
	return doctor.Finding{Check: check.Name, OK: true, Detail: check.Rule}
}
