package testkit

import (
	"fmt"
	"os"
	"regexp"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/tidwall/gjson"

	"corpus/internal/proc"
	"corpus/internal/project"
	"corpus/internal/testkit/postgres"
)

// Scripts runs the testscript files in dir. Each starts in a fresh repository, with
// these commands besides the usual ones:
//
//	await [-json PATH] REGEXP PROGRAM ARG...   run it until its output, or that part of its JSON, matches
//	pick VAR PATH                              set VAR to a part of the last stdout's JSON
//	json PATH REGEXP                           check a part of the last stdout's JSON
//	exits CODE PROGRAM ARG...                  run it and check its exit code
//	edit FILE OLD NEW                          replace text that must be there
//	[!] alive PID                              check that it lives, or wait until it has ended
//	signal KILL|TERM|STOP|CONT PID             signal it
//
// A PATH is gjson's. A PID is a number or the name of a file that holds one.
// The condition [postgres] holds when the store is in PostgreSQL.
func Scripts(t *testing.T, dir string) {
	t.Helper()
	testscript.Run(t, testscript.Params{
		Dir: dir,
		Setup: func(env *testscript.Env) error {
			tb, _ := env.T().(testing.TB)
			o := newIn(deferring{tb, env}, env.WorkDir)
			o.Write(".git/info/exclude", "/.tmp/\n")
			if postgres.Wanted() {
				o.Env = append(o.Env, project.StateVariable+"="+postgres.Database(tb))
			}
			env.Vars = append(env.Vars, o.Env...)
			return nil
		},
		Condition: func(name string) (bool, error) {
			if name != "postgres" {
				return false, fmt.Errorf("unknown condition %q", name)
			}
			return postgres.Wanted(), nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"await": await, "pick": pick, "json": checkJSON, "exits": exits, "edit": edit, "alive": alive, "signal": sendSignal,
		},
	})
}

// deferring runs clean-ups before testscript removes the work folder.
type deferring struct {
	testing.TB
	env *testscript.Env
}

func (d deferring) Cleanup(f func()) { d.env.Defer(f) }

func await(ts *testscript.TestScript, _ bool, args []string) {
	part := func(output string) string { return output }
	if args[0] == "-json" {
		path := args[1]
		part, args = func(output string) string { return gjson.Get(output, path).String() }, args[2:]
	}
	want := regexp.MustCompile("(?m)" + args[0])
	if !Eventually(func() bool {
		return ts.Exec(args[1], args[2:]...) == nil && want.MatchString(part(ts.ReadFile("stdout")))
	}) {
		ts.Fatalf("the output never matched %s", want)
	}
}

func pick(ts *testscript.TestScript, _ bool, args []string) {
	value := gjson.Get(ts.ReadFile("stdout"), args[1])
	if !value.Exists() {
		ts.Fatalf("the output has no %s", args[1])
	}
	ts.Setenv(args[0], value.String())
}

func checkJSON(ts *testscript.TestScript, negated bool, args []string) {
	if value := gjson.Get(ts.ReadFile("stdout"), args[0]).String(); regexp.MustCompile(args[1]).MatchString(value) == negated {
		ts.Fatalf("%s is %q", args[0], value)
	}
}

func exits(ts *testscript.TestScript, _ bool, args []string) {
	got := "0"
	if err := ts.Exec(args[1], args[2:]...); err != nil {
		got = strings.TrimPrefix(err.Error(), "exit status ")
	}
	if got != args[0] {
		ts.Fatalf("the exit code is %s, want %s", got, args[0])
	}
}

func edit(ts *testscript.TestScript, _ bool, args []string) {
	content := ts.ReadFile(args[0])
	if !strings.Contains(content, args[1]) {
		ts.Fatalf("%s does not contain %q", args[0], args[1])
	}
	draft := ts.MkAbs(args[0] + "~") // As editors save.
	ts.Check(os.WriteFile(draft, []byte(strings.ReplaceAll(content, args[1], args[2])), 0o644))
	ts.Check(os.Rename(draft, ts.MkAbs(args[0])))
}

// process returns the process that an argument names, which is zero if it has ended.
func process(ts *testscript.TestScript, name string) proc.ID {
	pid, err := strconv.Atoi(name)
	if err != nil {
		pid, err = strconv.Atoi(strings.TrimSpace(ts.ReadFile(name)))
	}
	ts.Check(err)
	id, _ := proc.Find(pid)
	return id
}

func alive(ts *testscript.TestScript, negated bool, args []string) {
	id := process(ts, args[0])
	if negated && !Eventually(id.Gone) {
		ts.Fatalf("process %d lives on", id.PID)
	}
	if !negated && id.Presence() != proc.Present {
		ts.Fatalf("process %s has ended", args[0])
	}
}

func sendSignal(ts *testscript.TestScript, _ bool, args []string) {
	alive(ts, false, args[1:])
	signals := map[string]syscall.Signal{"KILL": syscall.SIGKILL, "TERM": syscall.SIGTERM, "STOP": syscall.SIGSTOP, "CONT": syscall.SIGCONT}
	process(ts, args[1]).Signal(signals[args[0]])
}
