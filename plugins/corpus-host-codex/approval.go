package main

import (
	"cmp"
	"regexp"
	"slices"

	"corpus/plugins/host"
)

// Codex has no tool for reading but its shell. So a seat that may read, and has no
// shell, may run a few programs that cannot write or start another, with plain arguments.
const (
	readingAdvice  = "\nThe only commands that you may run are cat, head, tail, nl, wc, ls and grep, one at a time, with no pipe, redirection or variable.\n"
	readingCommand = "^(/usr|/usr/local|/opt/homebrew)?/bin/(ba|z)?sh -l?c ['\"]?(cat|head|tail|nl|wc|ls|grep)(['\"]?$| [^;&|<>$`(){}\\n]*$)"
)

func onlyReads(command string) bool { return regexp.MustCompile(readingCommand).MatchString(command) }

// answer decides a request of the program's. It returns nil for one that has no answer.
func (e *events) answer(method string, p params) host.Object {
	t := e.of(cmp.Or(p.ThreadID, e.thread))
	out := t.out
	may := func(kind string) bool {
		return e.permit.Allows(kind) && (t.member == nil || slices.Contains(t.member.GetTools(), kind))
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
		return decide(may(host.Shell) || may(host.Read) && onlyReads(p.Command), host.Shell, p.Command)
	case "item/fileChange/requestApproval":
		_, paths := e.items[p.ItemID].call()
		return decide(may(host.Edit), host.Edit, paths)
	case "mcpServer/elicitation/request":
		out.Denied("a question", p.Message)
		return host.Object{"action": "decline"}
	}
	out.Denied(method, "")
	return nil
}
