// Package cli is the command line. It parses arguments and prints results; the work
// is done by the reconciler and the verbs.
package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"corpus/internal/project"
	"corpus/internal/term"
	"corpus/spec"
)

// The exit codes besides 0.
const (
	exitFailed  = 1
	exitUsage   = 2
	exitPending = 3
)

// exitCode ends a command that has already said why.
type exitCode int

func (c exitCode) Error() string { return fmt.Sprint("exit status ", int(c)) }

// usageError is a mistake in the arguments that only the command itself could see.
type usageError struct{ error }

func usagef(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }

// The groups of commands in the help.
const (
	groupChange = "change"
	groupRun    = "run"
	groupWork   = "work"
	groupMake   = "make"
	groupRecord = "record"
	groupSetup  = "setup"
)

// Main runs corpus with the process's arguments and returns its exit code.
func Main() int {
	deferCollection()
	return execute(newRoot)
}

// deferCollection spares a command the garbage collector until it has used 32 MiB.
// Most never do, and collecting would add a quarter to their time.
func deferCollection() {
	percent, limit := debug.SetGCPercent(-1), debug.SetMemoryLimit(32<<20)
	runtime.AddCleanup(new([64]byte), func(struct{}) {
		debug.SetGCPercent(percent)
		debug.SetMemoryLimit(limit)
	}, struct{}{})
}

// Root returns the commands, to be documented rather than run.
func Root() *cobra.Command { return newRoot(&app{}) }

func newRoot(a *app) *cobra.Command {
	root := &cobra.Command{
		Use:     "corpus",
		Short:   "Keep a standing team of AI coding agents in the shape that you declared",
		Version: project.Version(),
	}
	root.AddGroup(
		&cobra.Group{ID: groupChange, Title: "Change the organisation:"},
		&cobra.Group{ID: groupRun, Title: "Run it:"},
		&cobra.Group{ID: groupWork, Title: "Work with it:"},
		&cobra.Group{ID: groupMake, Title: "Get changes made:"},
		&cobra.Group{ID: groupRecord, Title: "Keep its record:"},
		&cobra.Group{ID: groupSetup, Title: "Set up:"},
	)
	cobra.EnableCommandSorting = false
	root.AddCommand(
		a.validate(), a.plan(), a.confirm(), a.apply(), a.history(),
		a.squad(), a.campaign(), a.evaluateSquad(), a.sweep(), a.keep(), a.decline(),

		a.up(), a.down(), a.pause(), a.resume(), a.stop(), a.status(), a.machine(), a.watch(), a.ui(), a.chart(), a.spend(), a.logs(),

		a.attach(), a.ask(), a.send(), a.inbox(), a.propose(), a.practice(),

		a.obligation(), a.finding(), a.search(), a.pin(), a.retire(), a.brief(), a.handoff(), a.sync(),

		a.initialise(), a.doctor(), a.host(), a.key(), a.state(), a.mcp(), a.version(),

		a.evaluate(), a.evaluateEdit(), a.supervise(),
	)
	root.AddCommand(append(a.workCommands(), a.step())...)
	root.SetHelpCommandGroupID(groupSetup)
	root.SetCompletionCommandGroupID(groupSetup)
	return root
}

func execute(build func(*app) *cobra.Command) int {
	// The process ends with the command, so the signals need not be given back.
	ctx, _ := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	a := &app{in: os.Stdin, out: term.New(os.Stdout), err: term.New(os.Stderr)}
	a.progress = term.Share(a.out, a.err)
	stopProgress := func() {}
	root := build(a)
	root.SilenceErrors, root.SilenceUsage = true, true
	root.PersistentFlags().StringVarP(&a.dir, "directory", "C", ".", "run as if started in `DIR`")
	// Whatever fails before a command begins is a mistake in its use.
	begun := false
	root.PersistentPreRunE = func(cmd *cobra.Command, _ []string) error {
		if err := errors.Join(cmd.ValidateRequiredFlags(), cmd.ValidateFlagGroups()); err != nil {
			return err
		}
		if begun = true; takesLong(cmd) {
			stopProgress = a.progress.Show(cmd.CommandPath())
		}
		return os.Chdir(a.dir)
	}
	cmd, err := root.ExecuteContextC(ctx)
	if stopProgress(); err != nil && !begun {
		err = usageError{err}
	}
	code := a.report(cmd, errors.Join(err, a.close(), a.out.Flush()))
	_ = a.err.Flush() // There is nowhere left to report to.
	return code
}

// takesLong reports whether a command may keep the operator waiting, and does not hand
// the terminal to another program.
func takesLong(cmd *cobra.Command) bool {
	return slices.Contains([]string{
		"sync", "state backup", "validate", "plan", "down", "stop", "sweep", "doctor", "ask", "retire", "do", "land", "job start",
		"host check", "squad revise", "campaign analyse", "campaign prepare", "campaign evaluate",
	}, strings.TrimPrefix(cmd.CommandPath(), "corpus "))
}

// report prints an error, once, and returns the exit code for it.
func (a *app) report(cmd *cobra.Command, err error) int {
	var code exitCode
	var diagnostics spec.Diagnostics
	switch {
	case err == nil:
		return 0
	case errors.As(err, &code):
		return int(code)
	case errors.As(err, &diagnostics):
		a.printDiagnostics(diagnostics)
		return exitFailed
	}
	a.err.EndLine()
	a.err.Print(term.Bad, cmd.Root().Name()+": ")
	a.err.Linef("%s", strings.TrimSpace(err.Error()))
	if errors.As(err, new(usageError)) {
		a.err.Linef("Usage: %s\nRun `%s --help` for more.", cmd.UseLine(), cmd.CommandPath())
		return exitUsage
	}
	return exitFailed
}

// parent returns a command that only holds others.
func parent(use, short, group string, children ...*cobra.Command) *cobra.Command {
	cmd := &cobra.Command{
		Use: use, Short: short, GroupID: group, Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	cmd.AddCommand(children...)
	return cmd
}
