package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"time"

	"github.com/spf13/cobra"

	"corpus/internal/term"
	"corpus/internal/verb"
	"corpus/reconciler"
	"corpus/state"
)

func (a *app) retire() *cobra.Command {
	var baton, roll string
	var emptyChair bool
	cmd := a.withJSON(&cobra.Command{
		Use: "retire [SEAT] --baton FILE", Short: "Hand a seat to a fresh holder", GroupID: groupRecord,
		Long: "Store a holder's baton and hand its seat to a fresh holder, once its turn is over. A FILE of - is stdin.\n" +
			"With no --baton, the operator asks the holder to write one and retire.",
		Args: cobra.MaximumNArgs(1), ValidArgsFunction: a.completeSeat,
		RunE: func(cmd *cobra.Command, args []string) error {
			switch inside := insideRun(); {
			case !inside && len(args) == 0:
				return usagef("name the seat")
			case baton == "" && (inside || roll != "" || cmd.Flags().Changed("baton")):
				return usagef("--baton needs a file")
			case baton == "":
				return a.askToRetire(cmd.Context(), verb.AskToRetireInput{Seat: args[0], EmptyChair: emptyChair})
			}
			var words state.Words
			var batonErr, rollErr error
			words.Baton, batonErr = a.readWords(baton)
			words.Roll, rollErr = a.readWords(roll)
			if err := errors.Join(batonErr, rollErr, a.checkPaths(cmd.Context(), baton, roll), verb.CheckWords(words)); err != nil {
				return fmt.Errorf("nobody has retired: %w", err)
			}
			in := verb.RetireInput{Seat: optional(args), Words: verb.EncodeWords(words), EmptyChair: emptyChair}
			return perform(cmd.Context(), a, verb.Retire(), in, a.printRetired)
		},
	})
	cmd.Flags().StringVar(&baton, "baton", "", "the `FILE` that says what is happening now and what comes next")
	cmd.Flags().StringVar(&roll, "roll", "", "the `FILE` with an account of the tenure")
	cmd.Flags().BoolVar(&emptyChair, "empty-chair", false, "leave the seat vacant until its next work")
	return cmd
}

// readWords reads a file, or stdin for "-", to just past the limit of a baton.
func (a *app) readWords(name string) (_ []byte, err error) {
	file := a.in
	if name == "" {
		return nil, nil
	} else if name != "-" {
		if file, err = os.Open(name); err != nil {
			return nil, err
		}
		defer file.Close()
	}
	return io.ReadAll(io.LimitReader(file, verb.MaxWords+1))
}

func (a *app) askToRetire(ctx context.Context, in verb.AskToRetireInput) error {
	return perform(ctx, a, verb.AskToRetire(), in, func(verb.AskToRetireInput) {
		a.out.Linef("%s is asked to retire. `corpus handoff list %[1]s` shows when it has.", in.Seat)
	})
}

func (a *app) printRetired(r reconciler.Retired) {
	a.printMade(r.ID, "The baton is stored as %s. `corpus handoff list` shows when a successor has it.")
	for _, notice := range r.Notices {
		a.notef(term.Warn, "Notice: %s.", notice)
	}
	if len(r.Dropped) > 0 {
		a.notef(term.Warn, "The previous baton mentioned these, and this one drops them. Pin what still matters, with `corpus pin add %s TEXT`:", r.Seat)
	}
	for _, line := range r.Dropped {
		a.notef(term.Plain, "    %s", line)
	}
}

func (a *app) brief() *cobra.Command {
	return face(a, &cobra.Command{
		Use: "brief [SEAT]", Short: "Print what a new holder of a seat would read first", GroupID: groupRecord,
		Args: cobra.MaximumNArgs(1), ValidArgsFunction: a.completeSeat,
	}, verb.Brief(), func(args []string) verb.BriefInput {
		return verb.BriefInput{Seat: optional(args)}
	}, func(out verb.BriefOutput) { a.out.Print(term.Plain, out.Briefing) })
}

func (a *app) handoff() *cobra.Command {
	return parent("handoff", "List retirements, and read their batons and rolls", groupRecord, a.handoffList(), a.handoffShow())
}

func (a *app) handoffList() *cobra.Command {
	var most uint
	return withLimit(face(a, &cobra.Command{
		Use: "list [SEAT]", Short: "List retirements and their receipts, newest first", Args: cobra.MaximumNArgs(1), ValidArgsFunction: a.completeSeat,
	}, verb.HandoffList(), func(args []string) verb.HandoffListInput {
		return verb.HandoffListInput{Seat: optional(args), Limit: limit(most)}
	}, a.printHandoffs), &most, 50)
}

func (a *app) printHandoffs(list verb.HandoffListOutput) {
	if len(list.Handoffs) == 0 {
		a.out.Linef("Nobody has retired.")
		return
	}
	rows := make([][]term.Cell, len(list.Handoffs))
	for i, h := range list.Handoffs {
		receipt := term.Cell{Style: term.Warn, Text: "not yet"}
		if !h.Received.IsZero() {
			receipt = term.Cell{Text: fmt.Sprintf("%s, by holder %d", h.Received.Local().Format(time.DateTime), h.Successor)}
		}
		rows[i] = []term.Cell{{Text: h.ID}, {Text: h.Seat}, {Text: h.At.Local().Format(time.DateTime)}, {Text: h.Author}, receipt}
	}
	a.out.Table([]string{"ID", "SEAT", "RETIRED", "BATON BY", "RECEIVED"}, rows)
	a.noteMore(list.More)
}

func (a *app) handoffShow() *cobra.Command {
	var roll bool
	cmd := face(a, &cobra.Command{
		Use: "show ID", Short: "Print one baton, whole", Args: cobra.ExactArgs(1),
	}, verb.HandoffShow(), func(args []string) verb.IDInput {
		return verb.IDInput{ID: args[0]}
	}, func(h verb.HandoffShowOutput) {
		words, _ := h.Decode() // The verb encoded them.
		if roll {
			words.Baton = words.Roll
		}
		a.out.Print(term.Plain, state.Readable(words.Baton))
	})
	cmd.Flags().BoolVar(&roll, "roll", false, "print the roll instead")
	return cmd
}
