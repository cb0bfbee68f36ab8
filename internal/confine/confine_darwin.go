package confine

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
)

const sandboxExec = "/usr/bin/sandbox-exec"

// Describe names the mechanism.
func Describe() string { return "sandbox-exec" }

func (p Policy) start(cmd *exec.Cmd, start func() error) error {
	arguments := p.seatbelt()
	const attempt = `if (: > "$0") 2>/dev/null; then echo written; else echo refused; fi`
	proof := slices.Concat(arguments, []string{"/bin/sh", "-c", attempt, p.canary()})
	output, err := exec.CommandContext(context.Background(), sandboxExec, proof...).CombinedOutput()
	if answer := strings.TrimSpace(string(output)); answer != "refused" {
		_ = os.Remove(p.canary())
		return unavailable(errors.Join(fmt.Errorf("a forbidden write was not refused: %s", answer), err))
	}
	cmd.Args = slices.Concat([]string{sandboxExec}, arguments, []string{cmd.Path}, cmd.Args[1:])
	cmd.Path = sandboxExec
	return start()
}

// seatbelt returns sandbox-exec's arguments. Paths go in as parameters, so that
// none is ever read as part of the profile. A later rule overrides an earlier one.
func (p Policy) seatbelt() (arguments []string) {
	var profile strings.Builder
	profile.WriteString(`(version 1)
(allow default)
(deny file-write* appleevent-send lsopen job-creation signal)
(allow signal (target same-sandbox))
(allow file-write* (regex #"^/dev/(null|zero|tty|ptmx|ttys[0-9]+|fd/[0-9]+|dtracehelper)$"))
(deny network-outbound (remote unix-socket))
(allow network-outbound (remote unix-socket (path-literal "/private/var/run/mDNSResponder")))
`)
	add := func(rule string, paths []string) {
		for _, path := range paths {
			name := fmt.Sprintf("P%d", len(arguments))
			arguments = append(arguments, "-D", name+"="+path)
			profile.WriteString(strings.ReplaceAll(rule, "PATH", `(subpath (param "`+name+`"))`) + "\n")
		}
	}
	add("(deny file-read-data PATH)", p.Hidden)
	add("(allow file-read-data PATH)", p.Read)
	add("(allow file-read-data file-write* PATH)", p.Write)
	add("(allow network-outbound (remote unix-socket PATH))", slices.Concat(p.Write, resolver{}.all(p.Sockets)))
	return append(arguments, "-p", profile.String())
}
