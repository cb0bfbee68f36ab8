package cli

import (
	"cmp"
	"context"
	"errors"
	"os"
	"strings"
	"sync/atomic"

	"github.com/spf13/cobra"

	"corpus/internal/budget"

	xterm "golang.org/x/term"

	"corpus/internal/term"
	"corpus/internal/tui"
	"corpus/internal/verb"
	"corpus/reconciler"
	"corpus/state"
)

func (a *app) attach() *cobra.Command {
	return &cobra.Command{
		Use: "attach SEAT", Short: "Watch a seat's conversation live, and talk to it", GroupID: groupWork,
		Long: "Watch a seat's conversation live, and talk to it.\n\n" +
			"  Enter         send what you have typed\n" +
			"  /allow        let it use, for one turn, the tool that was just denied\n" +
			"  Esc           interrupt its turn; so does /interrupt\n" +
			"  Ctrl-D        detach, disturbing nothing; so do Ctrl-C and /detach",
		Args: cobra.ExactArgs(1), ValidArgsFunction: a.completeSeat,
		RunE: a.asOperator(func(ctx context.Context, r *reconciler.Reconciler, args []string) error {
			width, height, err := xterm.GetSize(int(os.Stdout.Fd()))
			if err != nil || !a.interactive() {
				return errors.New("attach needs a terminal: use `corpus logs SEAT -f` and `corpus send`")
			}
			s := &attachment{a: a, r: r, seat: args[0]}
			err = r.Store.View(ctx, func(tx *state.Tx) error {
				if earlier := tx.SeatEventsBefore(s.seat, 0, state.Screenful); len(earlier) > 0 {
					s.after = earlier[0].ID - 1
				}
				return reconciler.FindSeat(tx.Confirmed().Roster, s.seat)
			})
			if err != nil {
				return err
			}
			return tui.Conversation{
				Feed: s.feed, Enter: func(line string) string { return s.obey(ctx, line) }, Escape: func() string { return s.obey(ctx, "/interrupt") },
			}.Run(ctx, cmp.Or(width, 80), cmp.Or(height, 24))
		}),
	}
}

// attachment is one viewer of one seat.
type attachment struct {
	a     *app
	r     *reconciler.Reconciler
	seat  string
	after int64
	// denied is the tool that the status line says was denied.
	denied atomic.Value
}

func (s *attachment) feed(ctx context.Context, write, status func(string)) error {
	var text strings.Builder
	out := s.a.out.Like(&text)
	return s.r.Await(ctx, state.Work|state.Transcripts, func() (bool, error) {
		err := s.r.CatchUp(ctx, s.seat, &s.after, func(events []state.Event) error {
			for _, event := range events {
				if event.Kind != state.EventUsage && event.Kind != state.EventReady {
					printEvent(out, event)
				}
			}
			err := out.Flush()
			write(text.String())
			text.Reset()
			return err
		})
		report, failed := s.r.SeatStatus(ctx, s.seat)
		s.denied.Store(report.Denied)
		status(s.a.render(func(a *app) { a.printSeatLine(report) }))
		return false, errors.Join(err, failed)
	})
}

func (a *app) printSeatLine(seat reconciler.SeatReport) {
	a.out.Print(term.Bold, seat.Name+" ")
	a.out.Print(statusStyle(seat.Status), string(seat.Status))
	if seat.Denied != "" {
		a.out.Printf(term.Warn, "  /allow lets it use %s once", seat.Denied)
	} else if seat.Status != reconciler.Working && seat.Detail != "" {
		a.out.Print(term.Plain, "  "+seat.Detail)
	}
	a.out.Printf(term.Faint, "  %s %s, %d queued · Esc interrupts, Ctrl-D detaches", budget.Bill(seat.Spent, seat.Notional), seat.Per.Current(), seat.Queued)
}

// obey acts on a typed line, and returns what to say about it.
func (s *attachment) obey(ctx context.Context, line string) string {
	var err error
	var note string
	switch denied, _ := s.denied.Load().(string); strings.TrimSpace(line) {
	case "/interrupt":
		_, err = verb.Interrupt().Call(ctx, s.r, verb.Operator(), verb.SeatInput{Seat: s.seat})
	case "/allow":
		_, err = verb.Allow().Call(ctx, s.r, verb.Operator(), verb.AllowInput{Seat: s.seat, Tool: denied})
	default:
		var sent verb.SendOutput
		sent, err = verb.Send().Call(ctx, s.r, verb.Operator(), verb.SendInput{To: s.seat, Text: line})
		note = sent.Note()
	}
	if err != nil {
		note = err.Error()
	}
	return s.a.render(func(a *app) { a.out.Print(term.Warn, note) })
}
