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
		person   = "it waits for a person"
		shared   = "it needs a second machine or a database server"
		inside   = "it is timed as a tool, since only a seat can call it"
		reviewer = "it is part of `job wait`"
	)
	return map[string]string{
		"init": person, "host login": person, "key new": person, "key use": person, "key recover": person, "watch": person,
		"attach": "BenchmarkLiveOutput times it", "ui": "it serves the pages", "mcp": "it serves the tools",
		"state move": shared, "state join": shared, "machine gone": shared,
		"propose": inside, "practice add": inside, "verdict": reviewer, "mcp verdict": reviewer,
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
	for _, size := range []struct {
		seats int
		aged  bool
	}{{10, false}, {10, true}, {100, false}, {100, true}, {1000, false}, {1000, true}, {10_000, false}} {
		name := fmt.Sprint(size.seats, map[bool]string{true: "+year"}[size.aged])
		b.Run(name, func(b *testing.B) {
			seats := min(size.seats, 10_000-spare) // With the script's own, it is within the limit.
			d := newDay(b, seats)
			if size.aged {
				age(b, d.o, seats)
			}
			for round := range rounds {
				d.play(round)
			}
			days, header = append(days, d), append(header, name)
			report(b, peakMB(b, d.o, "corpus", "plan"), "plan-peak-MB")
		})
	}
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
