package bench

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"text/tabwriter"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"corpus/internal/testkit"
	"corpus/spec"
)

// The commands of a working day. Those that need a job, a campaign or a model have benchmarks of their own.
const commandLines = `
validate
plan
apply
history
sweep
keep s2 --why Needed.
doctor
status
chart
spend
logs s0
pause s2
resume s2
stop s2
send s3 Hello.
inbox
ask s0 true
practice list
obligation add s0 Owe --done-when Paid.
obligation list
obligation check
finding add Seen.
finding list
search topic7
pin list s0
brief s0
handoff list
goal list
request add Change --done-when Changed. --scope x.txt
request list
ready
job list
squad list
campaign list`

type arguments = map[string]any

func toolCalls() map[string]arguments {
	return map[string]arguments{
		"status": nil, "send": {"to": "operator", "text": "Hello."}, "inbox": nil, "practice_list": nil,
		"obligation_add": {"seat": "s1", "what": "Owe.", "doneWhen": "Paid."}, "obligation_list": nil, "obligation_check": nil,
		"finding_add": {"text": "Seen."}, "finding_list": nil, "search": {"query": "topic7"}, "pin_list": nil, "brief": nil, "handoff_list": nil,
		"goal_list": nil, "request_list": nil, "ready": nil, "job_list": nil,
	}
}

// table collects one figure for each call in each organisation.
type table struct {
	order []string
	cells map[string][]string
}

func (t *table) time(name string, call func() time.Duration) {
	if t.cells[name] == nil {
		t.order = append(t.order, name)
	}
	t.cells[name] = append(t.cells[name], fmt.Sprintf("%.1f", median(5, call)))
}

// BenchmarkEveryFace prints a table of milliseconds for the command line, MCP from inside
// a run, and the pages, by the number of seats and with or without a year of history.
func BenchmarkEveryFace(b *testing.B) {
	t, header := table{cells: map[string][]string{}}, []string{"call"}
	for _, size := range []struct {
		seats int
		aged  bool
	}{{10, false}, {10, true}, {100, false}, {100, true}, {1000, false}, {1000, true}, {10_000, false}} {
		name := fmt.Sprint(size.seats, map[bool]string{true: "+year"}[size.aged])
		b.Run(name, func(b *testing.B) {
			o := applied(b, roster(size.seats, shell))
			if size.aged {
				age(b, o, size.seats)
			}
			header = append(header, name)
			t.timeFaces(b, o)
			plan := o.Command("corpus", "plan")
			run(b, plan)
			report(b, peakMB(plan), "plan-peak-MB")
		})
	}
	out := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	_, _ = fmt.Fprintln(out, strings.Join(header, "\t"))
	for _, name := range t.order {
		_, _ = fmt.Fprintln(out, name+"\t"+strings.Join(t.cells[name], "\t"))
	}
	_ = out.Flush()
}

func (t *table) timeFaces(b *testing.B, o *testkit.Org) {
	b.Helper()
	o.Corpus("pause", "s3")
	for line := range strings.Lines(strings.TrimSpace(commandLines)) {
		args := strings.Fields(line)
		t.time(strings.Join(args[:min(2, len(args))], " "), func() time.Duration { return run(b, o.Command("corpus", args...)) })
	}
	session := o.Inside("s1")
	for _, tool := range spec.Names(toolCalls()) {
		t.time("mcp "+tool, func() time.Duration { return callTool(b, o, session, tool, toolCalls()[tool]) })
	}
	ui := o.UI()
	for _, path := range []string{"/", "/decisions", "/seats/s0", "/work", "/spend", "/squads", "/search?q=topic7"} {
		t.time("web "+path, func() time.Duration { return timed(func() { ui.Get(path) }) })
	}
}

func callTool(b *testing.B, o *testkit.Org, session *mcp.ClientSession, tool string, with arguments) time.Duration {
	b.Helper()
	return timed(func() {
		if text, ok := o.Call(session, tool, with); !ok {
			b.Fatal(tool, ": ", text)
		}
	})
}
