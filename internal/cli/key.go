package cli

import (
	"context"
	"errors"
	"os"

	"github.com/spf13/cobra"
	"golang.org/x/crypto/ssh"

	"corpus/internal/confirm"
	"corpus/internal/door"
	"corpus/internal/term"
	"corpus/reconciler"
)

// withKey wraps the body of a command that works on the user's key, and prints the key afterwards.
func (a *app) withKey(change func(ctx context.Context, key confirm.Key, args []string) error) runFunc {
	return func(cmd *cobra.Command, args []string) error {
		if os.Getenv(door.Variable) != "" {
			return reconciler.ErrInsideRun
		}
		key, err := reconciler.OperatorKey()
		if err != nil {
			return err
		}
		if err := change(cmd.Context(), key, args); err != nil {
			return err
		}
		public, err := key.Ensure()
		if err == nil {
			a.out.Linef("%s", confirm.Line(public))
		}
		return err
	}
}

func (a *app) key() *cobra.Command {
	cmd := parent("key", "Print your public key, or change which key you sign with", groupSetup, a.keyNew(), a.keyUse(), a.keyRecover())
	cmd.RunE = a.withKey(func(context.Context, confirm.Key, []string) error { return nil })
	return cmd
}

const afterNewKey = "An organisation that trusted your old key needs `corpus key recover`. The old key is kept in old-keys."

func (a *app) keyNew() *cobra.Command {
	return &cobra.Command{
		Use: "new plain|passphrase|hardware", Short: "Make a new key", Args: cobra.MatchAll(cobra.ExactArgs(1), cobra.OnlyValidArgs),
		ValidArgs: []string{string(confirm.Plain), string(confirm.Passphrase), string(confirm.Hardware)},
		RunE: a.withKey(func(ctx context.Context, key confirm.Key, args []string) error {
			return a.replaceKey(key, func() error { return key.New(ctx, confirm.Protection(args[0])) })
		}),
	}
}

func (a *app) keyUse() *cobra.Command {
	return &cobra.Command{
		Use: "use FILE.pub", Short: "Sign with a key that is in ssh-agent", Args: cobra.ExactArgs(1),
		RunE: a.withKey(func(_ context.Context, key confirm.Key, args []string) error {
			return a.replaceKey(key, func() error { return key.UseAgent(args[0]) })
		}),
	}
}

func (a *app) replaceKey(key confirm.Key, replace func() error) error {
	_, missing := key.Public()
	err := replace()
	if err == nil && missing == nil {
		a.notef(term.Warn, afterNewKey)
	}
	return err
}

func (a *app) keyRecover() *cobra.Command {
	return &cobra.Command{
		Use: "recover", Short: "Trust your key in place of the founder's, which is lost", Args: cobra.NoArgs,
		RunE: a.asOperator(func(ctx context.Context, r *reconciler.Reconciler, _ []string) error {
			if !a.interactive() {
				return errors.New("replacing the trusted key needs a person at a terminal")
			}
			key, err := reconciler.OperatorKey()
			if err != nil {
				return err
			}
			public, err := key.Ensure()
			if err != nil {
				return err
			}
			if agreed, err := a.agree(ctx, "Stop trusting the founder's key, and trust "+ssh.FingerprintSHA256(public)+"?"); err != nil || !agreed {
				return errors.Join(errors.New("nothing was changed"), err)
			}
			if err := r.Recover(ctx, public); err != nil {
				return err
			}
			a.out.Linef("Your key is trusted, and `corpus history` records it. Next: `corpus plan`.")
			return nil
		}),
	}
}
