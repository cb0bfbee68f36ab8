package cli

import (
	"time"

	"github.com/spf13/cobra"

	"corpus/internal/term"
	"corpus/internal/verb"
	"corpus/state"
)

func (a *app) ask() *cobra.Command {
	return a.withJSON(&cobra.Command{
		Use: "ask SEAT TEXT", Short: "Give a seat one task and stream its answer", GroupID: groupWork,
		Long: "Give a seat one task and stream its answer. A TEXT of - is read from stdin.\nThe exit code is 0 only if the turn succeeded. Ctrl-C interrupts it.",
		Args: cobra.MinimumNArgs(2), ValidArgsFunction: a.completeSeat,
		RunE: func(cmd *cobra.Command, args []string) error {
			text, err := a.text(args[1:])
			if err != nil {
				return err
			}
			streamed := false
			answer, err := callWatching(cmd.Context(), a, verb.Ask(), verb.AskInput{To: args[0], Text: text}, func(e state.Event) {
				streamed = true
				a.stream(e)
			})
			if err == nil {
				err = show(a, answer, func() {
					if !streamed {
						a.out.Print(term.Plain, answer.Answer)
					}
				})
			}
			if a.out.Terminal {
				a.out.EndLine()
			}
			return err
		},
	})
}

// stream shows a turn as it happens: the answer on stdout and the work on stderr.
func (a *app) stream(e state.Event) {
	switch e.Kind {
	case state.EventText:
		if e.Agent == "" && !a.json {
			a.out.Print(term.Plain, e.Text)
		}
	case state.EventToolCall, state.EventToolResult, state.EventDenied:
		a.out.EndLine()
		_ = a.out.Flush()
		printEvent(a.err, e)
	case state.EventLog:
		printEvent(a.err, e)
	case state.EventTurnEnd:
		if e.Outcome == state.OutcomeRateLimited {
			printEvent(a.err, e)
		}
	default:
	}
	_, _ = a.out.Flush(), a.err.Flush() // Their errors are reported at the end.
}

func (a *app) send() *cobra.Command {
	var room string
	cmd := a.withJSON(&cobra.Command{
		Use: "send SEAT TEXT", Short: "Queue a message and return", GroupID: groupWork,
		Long: "Queue a message and return. A TEXT of - is read from stdin.\n" +
			"With --room, SEAT lists the members to wake, separated by commas, and may be \"\".",
		Args: cobra.MinimumNArgs(2), ValidArgsFunction: a.completeSeat,
		RunE: func(cmd *cobra.Command, args []string) error {
			text, err := a.text(args[1:])
			if err != nil {
				return err
			}
			return perform(cmd.Context(), a, verb.Send(), verb.SendInput{To: args[0], Text: text, Room: room}, a.printDeliveries)
		},
	})
	cmd.Flags().StringVar(&room, "room", "", "say it in this `ROOM`")
	return cmd
}

func (a *app) printDeliveries(sent verb.SendOutput) {
	for _, m := range sent.Messages {
		if a.out.Terminal {
			a.out.Linef("Message %d is %s for %s. See `corpus logs %[3]s -f`.", m.ID, m.Status, m.To)
		} else {
			a.out.Linef("%d", m.ID)
		}
		if m.Held != "" {
			a.notef(term.Warn, "It waits, because %s.", m.Held)
		}
	}
}

func (a *app) inbox() *cobra.Command {
	return face(a, &cobra.Command{Use: "inbox", Short: "Read your waiting messages", GroupID: groupWork, Args: cobra.NoArgs},
		verb.Inbox(), noInput, a.printInbox)
}

func (a *app) printInbox(inbox verb.InboxOutput) {
	for _, m := range inbox.Messages {
		a.out.Printf(term.Bold, "From %s", m.Sender)
		if m.Room != "" {
			a.out.Printf(term.Bold, " in %s", m.Room)
		}
		a.out.Printf(term.Faint, "  %s\n", m.Sent.Local().Format(time.DateTime))
		a.printIndented(term.Plain, "    ", m.Text)
	}
	if len(inbox.Messages) == 0 {
		a.out.Linef("No messages.")
	} else if inbox.Remaining > 0 {
		a.out.Linef("%d more are waiting.", inbox.Remaining)
	}
}
