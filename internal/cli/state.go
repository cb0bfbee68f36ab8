package cli

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"
	"golang.org/x/crypto/ssh"

	"corpus/internal/plain"

	xterm "golang.org/x/term"

	"corpus/internal/project"
	"corpus/internal/term"
	"corpus/reconciler"
)

func (a *app) state() *cobra.Command {
	return parent("state", "Back up, restore, move or share the store", groupSetup, a.stateBackup(), a.stateRestore(), a.stateMove(), a.stateJoin())
}

const urlHelp = "The URL comes from " + project.StateVariable + " or else from stdin, never from an argument, which other processes can see."

func (a *app) databaseURL() (string, error) {
	const longest = 8 << 10
	typed, err := []byte(os.Getenv(project.StateVariable)), error(nil)
	if len(typed) == 0 && a.interactive() {
		a.notef(term.Bold, "Type the database's URL, which is not shown:")
		typed, err = xterm.ReadPassword(int(a.in.Fd()))
	} else if len(typed) == 0 {
		typed, err = io.ReadAll(io.LimitReader(a.in, longest))
	}
	url := plain.Trim(string(typed))
	if url == "" {
		err = cmp.Or(err, fmt.Errorf("give the database's URL on stdin, or in %s", project.StateVariable))
	}
	return url, err
}

func (a *app) stateBackup() *cobra.Command {
	return &cobra.Command{
		Use: "backup FILE", Short: "Write the store to a new file, while all goes on", Args: cobra.ExactArgs(1),
		RunE: a.asOperator(func(ctx context.Context, r *reconciler.Reconciler, args []string) error {
			rows, err := r.Backup(ctx, args[0])
			if err == nil {
				a.out.Linef("Wrote and verified %s. `corpus state restore %s` brings them back.", count(rows, "row"), args[0])
			}
			return err
		}),
	}
}

func (a *app) stateRestore() *cobra.Command {
	var yes bool
	cmd := &cobra.Command{
		Use: "restore FILE", Short: "Put a backup in place of the store", Args: cobra.ExactArgs(1),
		RunE: a.inProject(func(ctx context.Context, p project.Project, args []string) error {
			if err := a.insist(ctx, yes, "This ends every run, and forgets all that has happened since the backup."); err != nil {
				return err
			}
			done, err := reconciler.Restore(ctx, p, args[0])
			if done.Damaged != "" {
				a.out.Linef("The store was damaged, and is kept in %s. The loop is stopped until `corpus up`.", done.Damaged)
			}
			if err == nil {
				a.out.Linef("Restored and verified %s. The organisation is paused, and earlier confirmation files count for nothing.", count(done.Rows, "row"))
				a.out.Linef("Messages that were waiting then will be delivered, and spend since then is forgotten. Next: `corpus plan`, and `corpus resume`.")
			}
			return err
		}),
	}
	cmd.Flags().BoolVarP(&yes, "yes", "y", false, "do not ask")
	return cmd
}

func (a *app) stateMove() *cobra.Command {
	const short = "Take the organisation to PostgreSQL, or back to SQLite"
	return &cobra.Command{
		Use: "move postgres|sqlite", Short: short, Long: short + ".\n" + urlHelp, ValidArgs: []string{"postgres", "sqlite"},
		Args: cobra.MatchAll(cobra.ExactArgs(1), func(cmd *cobra.Command, args []string) error {
			if cobra.OnlyValidArgs(cmd, args) != nil { // Its error would repeat a URL.
				return fmt.Errorf("name postgres or sqlite, and give the URL on stdin or in %s", project.StateVariable)
			}
			return nil
		}),
		RunE: a.inProject(func(ctx context.Context, p project.Project, args []string) (err error) {
			url, next := "", "`corpus up`"
			if os.Getenv(project.StateVariable) != "" {
				next = "unset " + project.StateVariable + ", and run " + next
			}
			if args[0] == "postgres" {
				next = "`corpus up --machine NAME` here, and `corpus state join` on each other machine"
				if url, err = a.databaseURL(); err != nil {
					return err
				}
			}
			rows, err := reconciler.Move(ctx, p, url)
			if err == nil {
				a.out.Linef("Moved and verified %s. The old store is kept, and refuses to be used. Next: %s.", count(rows, "row"), next)
			}
			return err
		}),
	}
}

func (a *app) stateJoin() *cobra.Command {
	const short = "Make this clone part of the organisation in a PostgreSQL database"
	return &cobra.Command{
		Use: "join", Short: short, Long: short + ".\n" + urlHelp, Args: cobra.NoArgs,
		RunE: a.inProject(func(ctx context.Context, p project.Project, _ []string) error {
			url, err := a.databaseURL()
			if err != nil {
				return err
			}
			if a.opened, err = reconciler.Join(ctx, p, url); err != nil {
				return err
			}
			for _, line := range a.opened.Site().Founders {
				if key, _, _, _, err := ssh.ParseAuthorizedKey([]byte(line)); err == nil {
					a.out.Linef("This clone trusts the founder's key %s. `corpus history --diff` on another machine must show the same.", ssh.FingerprintSHA256(key))
				}
			}
			a.out.Linef("Joined, and the URL is in your config. Next: `corpus up --machine NAME`.")
			return nil
		}),
	}
}
