package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"corpus/internal/confirm"
	"corpus/internal/project"
	"corpus/internal/term"
	"corpus/reconciler"
	"corpus/spec"
)

const startingRoster = `package roster

org: name: %q

// The exec host runs any command as a seat, with no account or model.
hosts: local: plugin: "exec"

seats: verifier: {
	role:   "verifier"
	host:   "local"
	duty:   "Report uncommitted changes and whitespace errors."
	reason: "A first seat, to show the loop at work. Replace its command with your tests."
	options: command: ["sh", "-c", "cd \"$CORPUS_PROJECT\" && git status --short --branch && git diff --check"]
}
`

func (a *app) initialise() *cobra.Command {
	var name, protection string
	cmd := &cobra.Command{
		Use: "init", Short: "Write a starting roster", GroupID: groupSetup, Args: cobra.NoArgs,
		RunE: a.asOperator(func(ctx context.Context, r *reconciler.Reconciler, _ []string) error {
			if existing := spec.Sources(os.DirFS(r.Project.Checkout)); len(existing) > 0 {
				return fmt.Errorf("%s already declares an organisation, and init never overwrites one: edit it, then run `corpus plan`", existing[0])
			}
			if err := a.offerKey(ctx, protection); err != nil {
				return err
			}
			if err := writeRoster(r.Project, fmt.Sprintf(startingRoster, cmp.Or(name, filepath.Base(r.Project.Root)))); err != nil {
				return err
			}
			a.out.Linef("Wrote %s. Next: edit it, then `corpus plan` and `corpus apply`.", spec.MainFile)
			return nil
		}),
	}
	cmd.Flags().StringVar(&name, "name", "", "the organisation's name (default the repository's)")
	cmd.Flags().StringVar(&protection, "key", "", "how to keep your key, if you have none: plain, passphrase or hardware")
	return cmd
}

func writeRoster(p project.Project, text string) error {
	file, err := os.OpenFile(filepath.Join(p.Checkout, spec.MainFile), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
	if err != nil {
		return err
	}
	_, err = file.WriteString(text)
	return errors.Join(err, file.Close())
}

// offerKey makes the operator's key if there is none, asking how to protect it.
func (a *app) offerKey(ctx context.Context, choice string) error {
	key, err := reconciler.OperatorKey()
	if err != nil {
		return err
	}
	if _, err := key.Public(); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if choice == "" && a.interactive() {
		a.notef(term.Plain, "You confirm changes with a key. Seats cannot read it, but an agent that you run outside\ncorpus can, unless it has a passphrase or is on a hardware key.")
		if choice, err = a.prompt(ctx, "Key: plain, passphrase or hardware? [plain]"); err != nil {
			return err
		}
	}
	protection := confirm.Protection(cmp.Or(strings.ToLower(choice), string(confirm.Plain)))
	if !slices.Contains([]confirm.Protection{confirm.Plain, confirm.Passphrase, confirm.Hardware}, protection) {
		return usagef("a key is plain, passphrase or hardware, not %q", choice)
	}
	return key.New(ctx, protection)
}
