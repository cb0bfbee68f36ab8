package cli

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/crypto/ssh"

	"corpus/internal/confirm"
	"corpus/internal/term"
	"corpus/reconciler"
)

// withKey wraps the body of a command that works on the user's key, and prints the key afterwards.
func (a *app) withKey(change func(ctx context.Context, key confirm.Key, args []string) error) runFunc {
	return func(cmd *cobra.Command, args []string) error {
		if insideRun() {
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

// protections returns the ways to keep a key, as they are typed.
func protections() []string {
	return []string{string(confirm.Plain), string(confirm.Passphrase), string(confirm.Hardware)}
}

const afterNewKey = "An organisation that trusted your old key needs `corpus key recover`. The old key is kept in old-keys."

func (a *app) keyNew() *cobra.Command {
	return &cobra.Command{
		Use: "new plain|passphrase|hardware", Short: "Make a new key", Args: cobra.MatchAll(cobra.ExactArgs(1), cobra.OnlyValidArgs),
		ValidArgs: protections(),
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
			if err := a.proceed(ctx, "Stop trusting the founder's key, and trust "+ssh.FingerprintSHA256(public)+"?"); err != nil {
				return err
			}
			if err := r.Recover(ctx, public); err != nil {
				return err
			}
			a.out.Linef("Your key is trusted, and `corpus history` records it. Next: `corpus plan`.")
			return nil
		}),
	}
}

// offerKey makes the operator's key if there is none, asking how to protect it.
func (a *app) offerKey(ctx context.Context, choice string, interview bool) error {
	key, err := reconciler.OperatorKey()
	if err != nil {
		return err
	}
	if _, err := key.Public(); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if choice == "" && interview {
		a.notef(term.Plain, "You confirm changes with a key. Seats cannot read it, but an agent that you run outside\ncorpus can, unless it has a passphrase or is on a hardware key.")
		if choice, err = a.prompt(ctx, "Key: plain, passphrase or hardware? [plain]"); err != nil {
			return err
		}
	}
	protection := cmp.Or(strings.ToLower(choice), string(confirm.Plain))
	if !slices.Contains(protections(), protection) {
		return usagef("a key is plain, passphrase or hardware, not %q", choice)
	}
	return key.New(ctx, confirm.Protection(protection))
}
