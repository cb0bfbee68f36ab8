package cli

import (
	"bufio"
	"context"
	"errors"
	"io"
	"os"
	"strings"

	"github.com/dustin/go-humanize/english"
	"github.com/spf13/cobra"

	"corpus/internal/door"
	"corpus/internal/project"
	"corpus/internal/term"
	"corpus/internal/verb"
	"corpus/reconciler"
	"corpus/spec"
	"corpus/state"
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

// show prints a result as JSON if that was asked for, and otherwise for people.
func show[T any](a *app, result T, human func()) error {
	if a.json {
		return term.JSON(a.out, result)
	}
	human()
	return nil
}

// created prints the id of what a command has made: alone for a script, and in a
// sentence for a person.
func (a *app) created(id, sentence string) {
	if !a.out.Terminal {
		sentence = "%s"
	}
	a.out.Linef(sentence, id)
}

// notef tells the person at the terminal something that is not the command's result.
func (a *app) notef(style term.Style, format string, args ...any) {
	_ = a.out.Flush() // Its error is reported at the end.
	a.err.Printf(style, format+"\n", args...)
	_ = a.err.Flush()
}

// interactive reports whether a person can be asked.
func (a *app) interactive() bool { return term.IsTerminal(a.in) && a.err.Terminal }

// prompt asks a question on the terminal and returns the answer.
func (a *app) prompt(ctx context.Context, question string) (string, error) {
	_ = a.out.Flush() // Its error is reported at the end.
	a.err.Print(term.Bold, question+" ")
	if err := a.err.Flush(); err != nil {
		return "", err
	}
	if a.typed == nil {
		a.typed = bufio.NewReader(a.in)
	}
	answer := make(chan string, 1)
	go func() {
		line, _ := a.typed.ReadString('\n') // The end of input is an empty answer.
		answer <- strings.TrimSpace(line)
	}()
	select {
	case line := <-answer:
		return line, nil
	case <-ctx.Done():
		return "", errors.New("interrupted")
	}
}

// agree asks a question to which only a yes is a yes.
func (a *app) agree(ctx context.Context, question string) (bool, error) {
	answer, err := a.prompt(ctx, question+" [y/N]")
	return isYes(answer), err
}

func isYes(answer string) bool {
	return strings.EqualFold(answer, "y") || strings.EqualFold(answer, "yes")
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
	if os.Getenv(door.Variable) != "" {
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

// call does a verb: inside a run through its door, as the seat, and otherwise as the operator.
func call[In, Out any](ctx context.Context, a *app, v verb.Verb[In, Out], in In) (Out, error) {
	return callWatching(ctx, a, v, in, nil)
}

// callWatching is call for a verb that waits for turns. Only the operator gets to watch them.
func callWatching[In, Out any](ctx context.Context, a *app, v verb.Verb[In, Out], in In, watch func(state.Event)) (out Out, err error) {
	if socket := os.Getenv(door.Variable); socket != "" {
		return door.Call(ctx, socket, v, in)
	}
	r, err := a.operator(ctx)
	if err != nil {
		return out, err
	}
	caller := verb.Operator()
	caller.Watch = watch
	return v.Call(ctx, r, caller, in)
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

// count returns a number with its noun.
func count(n int, noun string) string { return english.Plural(n, noun, "") }
