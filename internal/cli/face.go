package cli

import (
	"context"
	"os"

	"github.com/spf13/cobra"

	"corpus/internal/door"
	"corpus/internal/verb"
	"corpus/state"
)

// insideRun reports whether a seat is running the command.
func insideRun() bool { return os.Getenv(door.Variable) != "" }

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

// face makes a command do a verb with the input that its arguments give, and show the result.
func face[In, Out any](a *app, cmd *cobra.Command, v verb.Verb[In, Out], input func(args []string) In, human func(Out)) *cobra.Command {
	cmd.RunE = func(cmd *cobra.Command, args []string) error { return perform(cmd.Context(), a, v, input(args), human) }
	return a.withJSON(cmd)
}

func perform[In, Out any](ctx context.Context, a *app, v verb.Verb[In, Out], in In, human func(Out)) error {
	out, err := call(ctx, a, v, in)
	if err != nil {
		return err
	}
	return show(a, out, func() { human(out) })
}

func noInput([]string) verb.None { return verb.None{} }

func byID(args []string) verb.WorkID { return verb.WorkID{ID: args[0]} }

// listing is [face] for a list that takes --all.
func listing[Out any](a *app, short string, v verb.Verb[verb.WorkFilter, Out], human func(Out)) *cobra.Command {
	var filter verb.WorkFilter
	cmd := &cobra.Command{Use: "list", Short: short, Args: cobra.NoArgs}
	cmd.Flags().BoolVar(&filter.All, "all", false, "include what has ended")
	return face(a, cmd, v, func([]string) verb.WorkFilter { return filter }, human)
}
