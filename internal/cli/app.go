package cli

import (
	"bufio"
	"context"
	"errors"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"corpus/internal/hosts"
	"corpus/internal/project"
	"corpus/internal/term"
	"corpus/internal/verb"
	"corpus/reconciler"
	"corpus/spec"
)

// app is what one invocation's commands share. Results go to out, and progress and
// prompts to err.
type app struct {
	in       *os.File
	out, err *term.Writer
	progress *term.Progress
	dir      string
	json     bool

	opened *reconciler.Reconciler
	typed  *bufio.Reader
}

// withJSON gives a command the --json flag.
func (a *app) withJSON(cmd *cobra.Command) *cobra.Command {
	cmd.Flags().BoolVar(&a.json, "json", false, "print JSON")
	return cmd
}

// text joins the words of a message, or reads it from stdin if it is "-".
func (a *app) text(words []string) (string, error) {
	if len(words) != 1 || words[0] != "-" {
		return strings.Join(words, " "), nil
	}
	text, err := io.ReadAll(io.LimitReader(a.in, reconciler.MaxMessageSize+1))
	return string(text), err
}

// open opens the organisation around the working folder.
func (a *app) open(ctx context.Context) (_ *reconciler.Reconciler, err error) {
	if a.opened == nil {
		var p project.Project
		if p, err = project.Find("."); err == nil {
			a.opened, err = reconciler.Open(ctx, p)
		}
	}
	return a.opened, err
}

func (a *app) close() error {
	if a.opened == nil {
		return nil
	}
	return a.opened.Close()
}

// operator opens the organisation for a command that no seat may use.
func (a *app) operator(ctx context.Context) (*reconciler.Reconciler, error) {
	if insideRun() {
		return nil, reconciler.ErrInsideRun
	}
	r, err := a.open(ctx)
	if err != nil {
		return nil, err
	}
	return r, r.CheckOperator(ctx)
}

// runFunc is the body of a command.
type runFunc = func(cmd *cobra.Command, args []string) error

// asOperator wraps the body of a command that no seat may use.
func (a *app) asOperator(run func(ctx context.Context, r *reconciler.Reconciler, args []string) error) runFunc {
	return func(cmd *cobra.Command, args []string) error {
		r, err := a.operator(cmd.Context())
		if err != nil {
			return err
		}
		return run(cmd.Context(), r, args)
	}
}

// declared loads the declarations while it opens the organisation, for the operator.
func (a *app) declared(ctx context.Context) (*reconciler.Reconciler, spec.Roster, error) {
	p, err := project.Find(".")
	if err != nil {
		return nil, spec.Roster{}, err
	}
	loaded := make(chan spec.Result, 1)
	go func() { loaded <- reconciler.Load(ctx, p) }()
	r, err := a.operator(ctx)
	result := <-loaded
	if err != nil {
		return nil, spec.Roster{}, err
	}
	if err = result.Err(); err == nil {
		a.printDiagnostics(result.Diagnostics)
	}
	return r, result.Roster, err
}

// completeSeat completes a first argument that is a seat's name.
func (a *app) completeSeat(cmd *cobra.Command, args []string, _ string) ([]string, cobra.ShellCompDirective) {
	var names []string
	if len(args) == 0 && os.Chdir(a.dir) == nil {
		status, _ := call(cmd.Context(), a, verb.Status(), verb.None{}) // A failure offers nothing.
		for _, seat := range status.Seats {
			names = append(names, seat.Name)
		}
	}
	return names, cobra.ShellCompDirectiveNoFileComp
}

// inProject wraps the body of an operator's command that opens the store itself.
func (a *app) inProject(run func(ctx context.Context, p project.Project, args []string) error) runFunc {
	return func(cmd *cobra.Command, args []string) error {
		if insideRun() {
			return reconciler.ErrInsideRun
		}
		p, err := project.Find(".")
		if err != nil {
			return err
		}
		return run(cmd.Context(), p, args)
	}
}

// checkPaths refuses typed paths that a seat may have led elsewhere. Inside a run there
// is no need: the command can read only what its seat can.
func (a *app) checkPaths(ctx context.Context, paths ...string) error {
	if insideRun() {
		return nil
	}
	r, err := a.open(ctx)
	if err != nil {
		return err
	}
	roster, err := r.Roster(ctx)
	for _, path := range paths {
		if path != "" {
			err = errors.Join(err, hosts.CheckUnplanted(r.Project, roster, path))
		}
	}
	return err
}
