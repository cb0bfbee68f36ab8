package cli

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"time"

	"github.com/spf13/cobra"

	"corpus/internal/term"
	"corpus/internal/transcript"
	"corpus/reconciler"
	"corpus/state"
)

func (a *app) logs() *cobra.Command {
	var follow bool
	var last uint
	cmd := a.withJSON(&cobra.Command{
		Use: "logs [SEAT]", Short: "Show a seat's transcript, or the loop's log", GroupID: groupRun,
		Args: cobra.MaximumNArgs(1), ValidArgsFunction: a.completeSeat,
		RunE: a.asOperator(func(ctx context.Context, r *reconciler.Reconciler, args []string) error {
			if len(args) == 0 {
				if a.json || last > 0 {
					return usagef("--json and --last need a seat")
				}
				return a.loopLog(ctx, r, follow)
			}
			after, err := startOfLogs(ctx, r, args[0], last)
			if err != nil {
				return err
			}
			return a.followSeat(ctx, r, args[0], after, follow)
		}),
	})
	cmd.Flags().BoolVarP(&follow, "follow", "f", false, "keep showing what is added")
	cmd.Flags().UintVarP(&last, "last", "n", 0, "begin with the last `N` events")
	return cmd
}

// startOfLogs returns the id after which to show a seat's events. An evicted seat still has them.
func startOfLogs(ctx context.Context, r *reconciler.Reconciler, seat string, last uint) (after int64, err error) {
	err = r.Store.View(ctx, func(tx *state.Tx) error {
		events := tx.LastSeatEvents(seat, limit(max(1, last)))
		if len(events) == 0 {
			return reconciler.FindSeat(tx.Confirmed().Roster, seat)
		}
		if last > 0 {
			after = events[0].ID - 1
		}
		return nil
	})
	return after, err
}

func (a *app) followSeat(ctx context.Context, r *reconciler.Reconciler, seat string, after int64, follow bool) error {
	err := r.Await(ctx, state.Transcripts, func() (bool, error) {
		err := r.CatchUp(ctx, seat, &after, func(events []state.Event) (err error) {
			for _, event := range events {
				if a.json {
					err = errors.Join(err, term.JSONLine(a.out, event))
				} else {
					printEvent(a.out, event)
				}
			}
			return errors.Join(err, a.out.Flush())
		})
		return !follow, err
	})
	a.out.EndLine()
	return unlessInterrupted(err)
}

// unlessInterrupted is for a command whose normal end is Ctrl-C.
func unlessInterrupted(err error) error {
	if errors.Is(err, context.Canceled) {
		return nil
	}
	return err
}

// printEvent shows one event of a transcript.
func printEvent(w *term.Writer, e state.Event) {
	switch line := transcript.Line(e); {
	case e.Kind == state.EventText && e.Agent == "":
		w.Print(term.Plain, e.Text)
	case e.Kind == state.EventText, e.Kind == state.EventThought, e.Kind == state.EventLog:
		w.Print(term.Faint, e.Text)
	case line != "":
		style := term.Faint
		if e.Kind == state.EventDenied || e.Outcome != "" && e.Outcome != state.OutcomeOK && e.Outcome != state.OutcomeSkipped {
			style = term.Bad
		}
		w.EndLine()
		w.Printf(style, "[%s] %s\n", e.At.Local().Format(time.DateTime), line)
		if e.Kind == state.EventPrompt {
			w.Print(term.Bold, e.Text)
			w.EndLine()
		}
	}
}

func (a *app) loopLog(ctx context.Context, r *reconciler.Reconciler, follow bool) error {
	file, err := os.Open(r.LoopLog())
	if errors.Is(err, fs.ErrNotExist) {
		return errors.New("the loop has not been started with `corpus up`, so it has no log; name a seat to see its transcript")
	} else if err != nil {
		return err
	}
	defer file.Close()
	err = r.Await(ctx, state.Work, func() (bool, error) {
		text, err := io.ReadAll(file)
		a.out.Print(term.Plain, string(text))
		return !follow, errors.Join(err, a.out.Flush())
	})
	return unlessInterrupted(err)
}
