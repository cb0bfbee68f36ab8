package bench

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"corpus/internal/cli"
)

// untimed says why a command or a tool is not in the day.
func untimed() map[string]string {
	const (
		setUp    = "BenchmarkSetUp times it"
		shared   = "BenchmarkSharedStore times it"
		reviewer = "it is part of `job wait`"
	)
	return map[string]string{
		"init": setUp, "key new": setUp, "key use": setUp, "key recover": setUp, "watch": setUp,
		"state move": shared, "state join": shared, "machine gone": shared,
		"attach": "BenchmarkLiveOutput times it", "ui": "it serves the pages", "mcp": "it serves the tools",
		"host login": "it waits for a person to sign in", "verdict": reviewer, "mcp verdict": reviewer,
	}
}

func TestTheDayHasEveryCommandAndTool(t *testing.T) {
	t.Parallel()
	d := newDay(t, 10)
	d.play(1)
	var all []string
	for commands := cli.Root().Commands(); len(commands) > 0; commands = commands[1:] {
		if command := commands[0]; command.HasSubCommands() {
			commands = append(commands, command.Commands()...)
		} else if !command.Hidden {
			all = append(all, pathOf(command))
		}
	}
	for _, tool := range d.tools {
		all = append(all, "mcp "+tool)
	}
	for _, name := range all {
		if slices.Contains(d.calls, name) == (untimed()[name] != "") {
			t.Errorf("%q must be either in testdata/day.txtar or in untimed", name)
		}
	}
}

func pathOf(command *cobra.Command) string {
	return strings.TrimPrefix(command.CommandPath(), "corpus ")
}

// BenchmarkEveryFace prints a table of milliseconds for the command line, MCP from inside
// a run, and the pages, by the number of seats and with or without a year of history.
func BenchmarkEveryFace(b *testing.B) {
	const rounds = 3
	var days []*day
	header := []string{"call"}
	atEachSize(b, func(b *testing.B, z size) {
		b.Helper()
		d := newDay(b, z.declared())
		z.age(b, d.o)
		for round := range rounds {
			d.play(round)
		}
		days, header = append(days, d), append(header, z.String())
		report(b, peakMB(b, d.o, "corpus", "plan"), "plan-peak-MB")
	})
	out := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	_, _ = fmt.Fprintln(out, strings.Join(header, "\t"))
	for _, name := range days[0].calls {
		row := name
		for _, d := range days {
			row += fmt.Sprintf("\t%.1f", middle(d.took[name]))
		}
		_, _ = fmt.Fprintln(out, row)
	}
	_ = out.Flush()
}
