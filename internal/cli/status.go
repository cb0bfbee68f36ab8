package cli

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"corpus/internal/budget"
	"corpus/internal/term"
	"corpus/internal/verb"
	"corpus/reconciler"
)

func (a *app) status() *cobra.Command {
	return face(a, &cobra.Command{Use: "status", Short: "Show what each seat is doing", GroupID: groupRun, Args: cobra.NoArgs},
		verb.Status(), noInput, a.printStatus)
}

func (a *app) printHeadline(s reconciler.Status) {
	loop := "the loop is not running"
	if s.Loop.Running {
		loop = fmt.Sprintf("the loop is running as process %d", s.Loop.PID)
	}
	if s.Org == "" {
		a.out.Linef("Nothing has been applied yet, and %s. Next: `corpus plan`.", loop)
	} else {
		a.out.Print(term.Bold, s.Org)
		a.out.Linef(": %d of %d seats; %s.", len(s.Seats), s.MaxSeats, loop)
	}
}

func (a *app) printStatus(s reconciler.Status) {
	a.printHeadline(s)
	if s.Loop.Problem != "" {
		a.out.Print(term.Bad, "The declarations do not load, so the confirmed ones stay in force: see `corpus validate`.\n")
	}
	if s.Loop.Waiting > 0 {
		a.out.Printf(term.Warn, "Waiting for you to confirm %s: see `corpus plan`.\n", count(s.Loop.Waiting, "action"))
	}
	if s.Loop.Suggestions > 0 {
		a.out.Printf(term.Warn, "%s for you to decide: see `corpus plan`.\n", count(s.Loop.Suggestions, "suggestion"))
	}
	if s.Inbox > 0 {
		a.out.Printf(term.Warn, "The operator has %s: see `corpus inbox`.\n", count(s.Inbox, "unread message"))
	}
	if len(s.Seats) == 0 {
		return
	}
	rows := make([][]term.Cell, len(s.Seats))
	for i, seat := range s.Seats {
		rows[i] = []term.Cell{
			{Style: term.Bold, Text: seat.Name}, {Text: seat.Host}, {Text: string(seat.Residency)},
			{Style: statusStyle(seat.Status), Text: string(seat.Status)}, {Text: strconv.Itoa(seat.Queued)},
			{Text: budget.Bill(seat.Spent, seat.Notional)}, {Text: strconv.FormatInt(seat.Spent.Tokens, 10)}, {Text: remarks(seat)},
		}
	}
	a.out.Linef("")
	a.out.Table([]string{"SEAT", "HOST", "RESIDENCY", "STATUS", "QUEUED", "SPENT", "TOKENS", ""}, rows)
	if len(s.Machines) > 1 {
		a.out.Linef("")
		a.printMachines(s.Machines)
	}
}

func statusStyle(status reconciler.SeatStatus) term.Style {
	switch status {
	case reconciler.Working, reconciler.Idle:
		return term.Good
	case reconciler.Blocked, reconciler.OverBudget, reconciler.Unknown:
		return term.Bad
	case reconciler.Paused, reconciler.Waiting, reconciler.Stopped:
		return term.Warn
	default:
		return term.Plain
	}
}

func remarks(seat reconciler.SeatReport) string {
	var all []string
	if seat.Machine != "" {
		all = append(all, "on "+seat.Machine)
	}
	if seat.Detail != "" {
		all = append(all, seat.Detail)
	}
	if !seat.Until.IsZero() {
		all = append(all, "next at "+seat.Until.Local().Format(reconciler.Deadline))
	}
	if seat.DemotedFrom != "" {
		all = append(all, "demoted from "+string(seat.DemotedFrom))
	}
	if seat.Denied != "" {
		all = append(all, "was denied "+seat.Denied)
	}
	if seat.Parked > 0 {
		all = append(all, count(seat.Parked, "message")+" parked")
	}
	return strings.Join(all, "; ")
}
