package bench

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/rogpeppe/go-internal/txtar"
	"github.com/tidwall/gjson"

	"corpus/internal/cli"
	"corpus/internal/testkit"
)

// day plays testdata/day.txtar in an organisation, and times each call. Its lines are:
//
//	corpus ARG...            a command
//	as NAME corpus ARG...    one that is reported under another name, with _ for a space
//	mcp TOOL [JSON]          a tool, between "enter SEAT" and "leave"
//	get PATH, post PATH FORM a page, and one of its forms
//	sh SCRIPT                set-up, which is not timed
//
// A last "> VAR" keeps the output, and "> VAR:PATH" a part of its JSON.
type day struct {
	tb      testing.TB
	o       *testkit.Org
	script  string
	ui      testkit.UI
	session *mcp.ClientSession
	vars    map[string]string

	// calls are in the script's order, and tools are all that a seat is offered.
	calls, tools []string
	took         map[string][]time.Duration
}

// newDay applies an organisation of so many seats, and the script's own.
func newDay(tb testing.TB, seats int) *day {
	tb.Helper()
	archive, err := txtar.ParseFile("testdata/day.txtar")
	if err != nil {
		tb.Fatal(err)
	}
	o := testkit.New(tb)
	for _, file := range archive.Files {
		o.Write(file.Name, string(file.Data))
	}
	o.Write("roster.cue", roster(seats, shell)+o.Read("cast.cue"))
	o.Run("sh", "-ec", "rm cast.cue; git add roster.cue; git commit -qm Declare")
	o.Corpus("apply", "--yes")
	return &day{tb: tb, o: o, script: string(archive.Comment), ui: o.UI(), vars: map[string]string{}, took: map[string][]time.Duration{}}
}

func (d *day) play(round int) {
	d.vars["N"] = fmt.Sprint(round)
	for line := range strings.Lines(d.script) {
		if line = strings.TrimSpace(line); line == "" || line[0] == '#' {
			continue
		}
		keep := ""
		if i := strings.LastIndex(line, " > "); i > 0 && line[i+3] >= 'A' && line[i+3] <= 'Z' {
			line, keep = line[:i], line[i+3:]
		}
		name, call := d.prepare(line)
		var output string
		took := timed(func() { output = call() })
		if name != "" && d.took[name] == nil {
			d.calls = append(d.calls, name)
		}
		d.took[name] = append(d.took[name], took)
		if variable, path, part := strings.Cut(keep, ":"); part {
			d.vars[variable] = gjson.Get(output, path).String()
		} else {
			d.vars[variable] = strings.TrimSpace(output)
		}
	}
}

// prepare returns what a line is reported as, if it is, and the call that it stands for.
func (d *day) prepare(line string) (name string, call func() string) {
	expanded := os.Expand(line, func(name string) string { return d.vars[name] })
	words := append(strings.Fields(expanded), "")
	switch face, args := words[0], words[1:len(words)-1]; face {
	case "as":
		_, call = d.prepare(strings.Join(args[1:], " "))
		return strings.ReplaceAll(args[0], "_", " "), call
	case "corpus":
		command, _, _ := cli.Root().Find(args) // The call reports one that does not exist.
		return pathOf(command), func() string { return d.o.Corpus(args...) }
	case "mcp":
		return "mcp " + args[0], func() string { return d.tool(args[0], words[2]) }
	case "get":
		return line, func() string { return d.ui.Get(args[0]) }
	case "post":
		return "post " + args[0], func() string { return d.post(args[0], words[2]) }
	case "enter":
		return "", func() string { return d.enter(args[0]) }
	case "leave":
		return "", func() string { return fmt.Sprint(d.session.Close()) }
	default:
		return "", func() string { return d.o.Run("sh", "-ec", strings.TrimPrefix(expanded, "sh ")) }
	}
}

func (d *day) enter(seat string) string {
	d.session = d.o.Inside(seat)
	for tool, err := range d.session.Tools(d.tb.Context(), nil) {
		if err != nil {
			d.tb.Fatal(err)
		}
		if !slices.Contains(d.tools, tool.Name) {
			d.tools = append(d.tools, tool.Name)
		}
	}
	return ""
}

func (d *day) tool(name, input string) string {
	var with arguments
	if input != "" && json.Unmarshal([]byte(input), &with) != nil {
		d.tb.Fatalf("%s is not JSON", input)
	}
	return callTool(d.tb, d.o, d.session, name, with)
}

type arguments = map[string]any

func callTool(tb testing.TB, o *testkit.Org, session *mcp.ClientSession, tool string, with arguments) string {
	tb.Helper()
	text, ok := o.Call(session, tool, with)
	if !ok {
		tb.Fatal(tool, ": ", text)
	}
	return text
}

func (d *day) post(path, fields string) string {
	form, err := url.ParseQuery(fields)
	if err != nil {
		d.tb.Fatal(err)
	}
	status, body := d.ui.Do(d.ui.Request(path, form))
	if status != http.StatusSeeOther {
		d.tb.Fatalf("%s: status %d: %s", path, status, body)
	}
	return body
}
