package e2e

import (
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/tidwall/gjson"
)

func TestTheRecordOverMCP(t *testing.T) {
	t.Parallel()
	o := pair(t)
	seat, editor := o.Inside("lead"), o.Editor()
	type fields = map[string]any
	call := func(session *mcp.ClientSession, tool string, arguments fields, succeeds bool, want string) (id string) {
		t.Helper()
		text, ok := o.Call(session, tool, arguments)
		if ok != succeeds || !strings.Contains(text, want) {
			t.Fatalf("%s %v: got %t, %s; want %t, %s", tool, arguments, ok, text, succeeds, want)
		}
		return gjson.Get(text, "id").String()
	}
	own := call(seat, "obligation_add", fields{"what": "Feed the cat", "doneWhen": "It purrs", "due": "1d"}, true, `"askedBy":"lead"`)
	call(seat, "obligation_add", fields{"seat": "stranger", "what": "x", "doneWhen": "y"}, false, "may not talk to")
	asked := call(editor, "obligation_add", fields{"seat": "lead", "what": "Walk the dog", "doneWhen": "It sleeps"}, true, `"protected":true`)
	call(editor, "obligation_close", fields{"id": asked, "as": "cancelled", "evidence": "e"}, false, "only the operator")
	call(seat, "obligation_amend", fields{"id": asked, "needs": []string{own}}, true, own)
	call(seat, "obligation_close", fields{"id": own, "as": "open", "evidence": "e"}, false, "done, cancelled or moved")
	call(seat, "obligation_close", fields{"id": own, "as": "cancelled", "evidence": "There is no cat"}, true, `"status":"cancelled"`)
	call(seat, "obligation_check", nil, true, "dependency-gone")
	call(seat, "obligation_list", nil, true, asked)
	call(seat, "finding_add", fields{"text": "It was a fox", "about": []string{own[:9]}}, true, own)
	call(seat, "finding_list", nil, true, "a fox")
	call(seat, "obligation_show", fields{"id": own}, true, "a fox")
	pin := call(seat, "pin_add", fields{"text": "Shut the gate"}, true, `"seat":"lead"`)
	call(seat, "pin_add", fields{"text": "two\nlines"}, false, "one line")
	call(seat, "pin_list", nil, true, pin)
	call(seat, "brief", nil, true, "Shut the gate")
	call(seat, "pin_remove", fields{"id": pin, "why": ""}, false, "reason is empty")
	call(seat, "pin_remove", fields{"id": pin, "why": "No gate"}, true, "No gate")
	call(seat, "ask_to_retire", fields{"seat": "helper"}, false, "unknown tool")
	handoff := call(seat, "retire", fields{"baton": "Mind the fox", "roll": "A quiet day", "emptyChair": true}, true, "dependency-gone")
	call(seat, "retire", fields{"baton": "Mind the fox", "roll": "A quiet day", "emptyChair": true}, true, `"repeat":true`)
	call(seat, "handoff_list", nil, true, handoff)
	call(seat, "handoff_show", fields{"id": handoff}, true, "A quiet day")
	call(seat, "search", fields{"query": "fox", "kind": "baton"}, true, handoff)
}
