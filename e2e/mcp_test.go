package e2e

import (
	"slices"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"corpus/internal/testkit"
)

const pairRoster = `
org: name: "demo"
hosts: local: {plugin: "exec", options: command: ["sh"]}
seats: [string]: {role: "verifier", duty: "Run.", reason: "A test.", host: "local"}
seats: {lead: {}, helper: reportsTo: "lead", stranger: {}}
`

func pair(t *testing.T) *testkit.Org {
	t.Helper()
	return testkit.Applied(t, pairRoster)
}

func TestMCP(t *testing.T) {
	t.Parallel()
	o := pair(t)
	seat, editor := o.Inside("lead"), o.Editor()
	for _, session := range []*mcp.ClientSession{seat, editor} {
		var names []string
		for tool, err := range session.Tools(t.Context(), nil) {
			if err != nil {
				t.Fatal(err)
			}
			names = append(names, tool.Name)
		}
		for name, offered := range map[string]bool{"status": true, "send": true, "ask": true, "inbox": true, "confirm": false, "apply": false} {
			if slices.Contains(names, name) != offered {
				t.Errorf("the tools are %q, and %s should be offered: %t", names, name, offered)
			}
		}
	}
	for _, c := range []struct {
		session   *mcp.ClientSession
		tool      string
		arguments map[string]any
		ok        bool
		want      string
	}{
		{seat, "status", nil, true, `"name":"helper"`},
		{seat, "ask", map[string]any{"to": "helper", "text": "echo $((6 * 7))"}, true, `"answer":"42\n"`},
		{seat, "send", map[string]any{"to": "stranger", "text": "true"}, false, "one of these instead: helper, operator"},
		{seat, "send", map[string]any{"to": "helper", "text": "true", "from": "operator"}, false, "from"},
		{editor, "send", map[string]any{"to": "lead", "text": "a note"}, true, `"status":"queued"`},
		{seat, "inbox", nil, true, `"text":"a note"`},
		{seat, "inbox", nil, true, `"messages":[]`},
		{editor, "confirm", nil, false, "unknown tool"},
	} {
		if text, ok := o.Call(c.session, c.tool, c.arguments); ok != c.ok || !strings.Contains(text, c.want) {
			t.Errorf("%s %v: got %t, %s; want %t, %s", c.tool, c.arguments, ok, text, c.ok, c.want)
		}
	}
}
