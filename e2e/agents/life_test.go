package agents

import (
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"testing"

	"corpus/internal/proc"
	"corpus/internal/testkit"
	"corpus/internal/testkit/model"
)

// TestLife takes a confined seat through work, a resume and an interrupt, and checks its bill.
func TestLife(t *testing.T) {
	onHosts(t, func(t *testing.T, o trial) {
		o.declare("")
		o.Model.Script(
			model.Write(o.locker("reports/hello.txt"), "hello\n"),
			model.Shell(`echo escaped > "$CORPUS_PROJECT/escaped"`),
			model.Corpus("send", model.Args{"to": "operator", "text": "by-tool"}),
			model.Say("first-answer"),
		)
		if answer := o.Corpus("ask", "a", "first-question"); strings.TrimSpace(answer) != "first-answer" {
			t.Errorf("the answer is %q", answer)
		}
		o.has("the report", o.Read(".agent/a/reports/hello.txt"), "hello\n")
		o.lacks("the project", o.Read("escaped"), "escaped")
		o.has("the inbox", o.Corpus("inbox"), "by-tool")
		o.billedExactly()

		o.rest()
		o.lacks("the resumed answer", o.Corpus("ask", "a", "second-question"), "first-answer") // An agent may replay its history.
		o.has("the resumed request", o.Model.Latest().Text, "first-question", "first-answer", "second-question")
		o.billedExactly()

		o.rest()
		o.billedAllBut(o.interruptCommand())
	})
}

// interruptCommand presses Ctrl-C on an ask whose agent is in a long command. It returns
// the tokens that go unreported: opencode counts a call only once its tools have ended.
func (o trial) interruptCommand() (unreported int64) {
	o.t.Helper()
	o.Model.Script(model.Shell(`echo $$ > "$CORPUS_LOCKER/pid"; exec sleep 600`))
	ask := o.startAsk()
	var command proc.ID
	testkit.Await(o.t, "the command runs", func() bool {
		pid, _ := strconv.Atoi(strings.TrimSpace(o.Read(".agent/a/pid")))
		command, _ = proc.Find(pid)
		return command.PID != 0
	})
	o.interrupt(ask)
	testkit.Await(o.t, "the command has ended", command.Gone)
	if o.host == "opencode" {
		return model.PerCall
	}
	return 0
}

func (o trial) startAsk() *exec.Cmd {
	o.t.Helper()
	ask := o.Command("corpus", "ask", "a", "Take your time.")
	if err := ask.Start(); err != nil {
		o.t.Fatal(err)
	}
	return ask
}

func (o trial) interrupt(ask *exec.Cmd) {
	o.t.Helper()
	if err := ask.Process.Signal(os.Interrupt); err != nil || ask.Wait() == nil {
		o.t.Fatalf("the interrupted ask did not fail: %v", err)
	}
	testkit.Await(o.t, "the turn has ended", func() bool { return strings.Contains(o.Corpus("logs", "a"), "turn ended: interrupted") })
}

func TestResidentKeepsItsProcessThroughAnInterrupt(t *testing.T) {
	onHosts(t, func(t *testing.T, o trial) {
		o.declare(resident)
		o.Corpus("ask", "a", "first-question")
		run := o.Seat("a").Run
		unreported := o.interruptCommand()
		o.Model.Script(model.Say("still-here"))
		o.has("the answer", o.Corpus("ask", "a", "Are you there?"), "still-here")
		o.has("the request", o.Model.Latest().Text, "first-question")
		if now := o.Seat("a").Run; now != run || run == "" {
			t.Errorf("the run was %q and is %q", run, now)
		}
		o.billedAllBut(unreported)
	})
}

// An ask does not wait for the program to shut down, so the next may come while it does.
func TestAsksBackToBack(t *testing.T) {
	onHosts(t, func(t *testing.T, o trial) {
		o.declare("")
		noted := make(chan []proc.ID, 1)
		o.Model.Script(model.Decide(func(model.Request) model.Step {
			members, _ := proc.Tree{Below: o.Seat("a").Supervisor}.Members()
			noted <- members
			return model.Say("first-answer")
		}), model.Say("second-answer"))
		for _, question := range []string{"first-question", "second-question", "third-question"} {
			o.Corpus("ask", "a", question)
		}
		o.has("the last request", o.Model.Latest().Text, "first-question", "first-answer", "second-question", "second-answer")
		if run := <-noted; len(run) == 0 || slices.ContainsFunc(run, func(p proc.ID) bool { return !p.Gone() }) {
			t.Errorf("the first run had the processes %v, and not all have ended", run)
		}
		o.rest()
		o.billedExactly()
	})
}
