package cli

import (
	"cmp"
	"context"
	"encoding/csv"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"corpus/internal/budget"
	"corpus/internal/term"
	"corpus/reconciler"
	"corpus/spec"
	"corpus/state"
)

const maxSpendDays = 3660

func (a *app) spend() *cobra.Command {
	var days int
	var asCSV bool
	cmd := a.withJSON(&cobra.Command{
		Use: "spend", Short: "Show spend against the limits, by seat and by day", GroupID: groupRun, Args: cobra.NoArgs,
		RunE: a.asOperator(func(ctx context.Context, r *reconciler.Reconciler, _ []string) error {
			if days < 1 || days > maxSpendDays {
				return usagef("--days must be from 1 to %d", maxSpendDays)
			}
			report, err := r.Spend(ctx, days, asCSV || a.json)
			switch {
			case err != nil:
				return err
			case asCSV:
				return a.printLedger(report.Days)
			}
			return show(a, report, func() { a.printSpend(report) })
		}),
	})
	cmd.Flags().IntVar(&days, "days", 14, "how many days to cover")
	cmd.Flags().BoolVar(&asCSV, "csv", false, "print the ledger by day, seat, run and model, as CSV")
	cmd.MarkFlagsMutuallyExclusive("csv", "json")
	return cmd
}

func bar(used, of float64) term.Cell {
	const width = 20
	share := 1.0
	if of > 0 || used <= 0 {
		share = max(0, min(1, used/max(of, math.SmallestNonzeroFloat64)))
	}
	filled := int(math.Ceil(share * width))
	return term.Cell{Text: strings.Repeat("█", filled) + strings.Repeat("░", width-filled)}
}

func (a *app) printSpend(report reconciler.SpendReport) {
	if len(report.Limits) == 0 {
		a.out.Linef("Nothing has been applied yet, so nothing has been spent. Next: `corpus plan`.")
		return
	}
	a.printLimits(report.Limits)
	var spends []labelledSpend
	for _, name := range spec.Names(report.Seats) {
		spends = append(spends, labelledSpend{name, report.Seats[name], slices.Contains(report.Notional, name)})
	}
	a.printSpends(strings.ToUpper(report.Per.Current()), spends)
	spends = nil
	for _, day := range report.Days {
		if day.Spend != (state.Spend{}) || len(spends) > 0 {
			spends = append(spends, labelledSpend{label: day.Day, Spend: day.Spend})
		}
	}
	a.printSpends("DAY", spends)
	if len(report.Notional) > 0 {
		a.out.Printf(term.Faint, "\nThe dollars of %s are notional: a subscription pays. The totals include them.\n", strings.Join(report.Notional, ", "))
	}
}

func (a *app) printLimits(limits []budget.Reading) {
	var rows [][]term.Cell
	for _, limit := range limits {
		gauge := bar(limit.Used, limit.Limit)
		if gauge.Style = term.Good; limit.Reached(1) {
			gauge.Style = term.Bad
		}
		rows = append(rows, []term.Cell{
			{Style: term.Bold, Text: cmp.Or(limit.Seat, "(organisation)")}, gauge,
			{Text: budget.Amount(limit.Measure, limit.Used)}, {Text: budget.Amount(limit.Measure, limit.Limit) + " per " + string(limit.Per)},
		})
	}
	a.out.Table([]string{"LIMIT", "", "USED", "OF"}, rows)
}

type labelledSpend struct {
	label string
	state.Spend
	notional bool
}

// printSpends draws its bars in the first measure of which anything was spent.
func (a *app) printSpends(title string, spends []labelledSpend) {
	var measure spec.Measure
	var most float64
	for _, measure = range spec.Measures() {
		for _, s := range spends {
			most = max(most, s.Of(measure))
		}
		if most > 0 {
			break
		}
	}
	var rows [][]term.Cell
	for _, s := range spends {
		rows = append(rows, []term.Cell{
			{Style: term.Bold, Text: s.label}, bar(s.Of(measure), most), {Text: budget.Bill(s.Spend, s.notional)},
			{Text: budget.Amount(spec.Tokens, s.Of(spec.Tokens))}, {Text: budget.Amount(spec.Turns, s.Of(spec.Turns))},
		})
	}
	if len(rows) > 0 {
		a.out.Linef("")
		a.out.Table([]string{title, "", "", "", ""}, rows)
	}
}

func (a *app) printLedger(days []reconciler.DaySpend) error {
	records := [][]string{{"day", "seat", "run", "model", "usd", "notional", "tokens", "input", "output", "cache_read", "cache_write", "turns"}}
	for _, day := range days {
		for _, e := range day.Entries {
			usd := "" // Unknown is not free.
			if e.USD != nil {
				usd = strconv.FormatFloat(*e.USD, 'f', -1, 64)
			}
			record := []string{day.Day, e.Seat, e.Run, inert(e.Model), usd, strconv.FormatBool(e.Notional)}
			for _, n := range []int64{e.Tokens(), e.Input, e.Output, e.CacheRead, e.CacheWrite, e.Turns} {
				record = append(record, fmt.Sprint(n))
			}
			records = append(records, record)
		}
	}
	var text strings.Builder
	err := csv.NewWriter(&text).WriteAll(records)
	a.out.Print(term.Plain, text.String())
	return err
}

// inert keeps a spreadsheet from taking an agent's text for a formula.
func inert(text string) string {
	if strings.IndexAny(strings.TrimSpace(text), "=+-@") == 0 {
		return "'" + text
	}
	return text
}
