package main

import (
	"context"
	"regexp"

	"github.com/sourcegraph/jsonrpc2"

	"corpus/plugins/host"
)

// Codex has no tool for reading but its shell. So a seat that may read, and has no
// shell, may run a few programs that cannot write or start another, with plain arguments.
const (
	readingAdvice  = "\nThe only commands that you may run are cat, head, tail, nl, wc, ls and grep, one at a time, with no pipe, redirection or variable.\n"
	readingCommand = "^/[\\w/]+/(ba|z)?sh -l?c ['\"]?(cat|head|tail|nl|wc|ls|grep)(['\"]?$| [^;&|<>$`(){}\\n]*$)"
)

func onlyReads(command string) bool { return regexp.MustCompile(readingCommand).MatchString(command) }

// answer decides a request of the program's. It returns nil for one that has no answer.
func (e *events) answer(method string, p params) host.Object {
	out := e.out
	if p.ThreadID != "" {
		out = e.of(p.ThreadID).out
	}
	decide := func(allowed bool, kind, input string) host.Object {
		if !allowed {
			out.Denied(kind, input)
			return host.Object{"decision": "decline"}
		}
		return host.Object{"decision": "accept"}
	}
	switch method {
	case "item/commandExecution/requestApproval":
		return decide(e.permit.Allows(host.Shell) || e.permit.Allows(host.Read) && onlyReads(p.Command), host.Shell, p.Command)
	case "item/fileChange/requestApproval":
		_, paths := e.items[p.ItemID].call()
		return decide(e.permit.Allows(host.Edit), host.Edit, paths)
	case "mcpServer/elicitation/request":
		out.Denied("a question", p.Message)
		return host.Object{"action": "decline"}
	}
	out.Denied(method, "")
	return nil
}

// reply answers a request. If the program has gone, the end of its output says so.
func reply(ctx context.Context, conn *jsonrpc2.Conn, id jsonrpc2.ID, answer host.Object) {
	if answer == nil {
		_ = conn.ReplyWithError(ctx, id, &jsonrpc2.Error{Code: jsonrpc2.CodeMethodNotFound, Message: "nobody is here to answer"})
		return
	}
	_ = conn.Reply(ctx, id, answer)
}
