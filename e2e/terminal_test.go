package e2e

import (
	"os/exec"
	"strings"
	"testing"

	"corpus/internal/testkit"
)

func TestApplyOnATerminal(t *testing.T) {
	t.Parallel()
	o := testkit.New(t)
	o.Write("roster.cue", pairRoster)
	for _, c := range []struct {
		answer      string
		code, seats int
	}{{"\n", 3, 0}, {"y\n", 0, 3}} {
		apply := o.Terminal("apply")
		apply.Expect("spawn lead")
		apply.Expect("Confirm and apply?")
		apply.Type(c.answer)
		apply.Exits(c.code)
		if got := len(o.Status().Seats); got != c.seats {
			t.Errorf("after %q there are %d seats", c.answer, got)
		}
	}
}

func TestInterruptedAskEndsItsTurn(t *testing.T) {
	t.Parallel()
	o := pair(t)
	ask := o.Terminal("ask", "lead", "printf str''eamed; sleep 600")
	ask.Expect("streamed")
	ask.Type("\x03")
	ask.Exits(1)
	if !testkit.Eventually(func() bool { return strings.Contains(o.Corpus("logs", "lead"), "turn ended: interrupted") }) {
		t.Error(o.Corpus("logs", "lead"))
	}
}

func TestLostKeyIsReplacedByOneWithAPassphrase(t *testing.T) {
	t.Parallel()
	if _, err := exec.LookPath("ssh-keygen"); err != nil {
		t.Skip("needs ssh-keygen")
	}
	o := pair(t)
	o.Run("sh", "-c", `rm -r "$HOME/.config/corpus"`)
	keygen := o.Terminal("key", "new", "passphrase")
	for _, question := range []string{"Enter passphrase", "again"} {
		keygen.Expect(question)
		keygen.Type("open sesame\n")
	}
	keygen.Exits(0)

	recovery := o.Terminal("key", "recover")
	recovery.Expect("Stop trusting")
	recovery.Type("y\n")
	recovery.Exits(0)

	o.Write("roster.cue", strings.Replace(pairRoster, "stranger", "friend", 1))
	apply := o.Terminal("apply", "--yes")
	apply.Expect("Enter passphrase")
	apply.Type("open sesame\n")
	apply.Exits(0)
	if history := o.Corpus("history"); !strings.Contains(history, "key-recovery") || !strings.Contains(history, "friend") {
		t.Error(history)
	}
}

func TestInitInterviews(t *testing.T) {
	t.Parallel()
	o := testkit.New(t)
	init := o.Terminal("init")
	for _, step := range [][2]string{
		{"Which hosts", "claude"}, {"How many dollars", "7"}, {"What work", "Triage issues."}, {"What work", ""}, {"plain, passphrase or hardware", ""},
	} {
		init.Expect(step[0])
		init.Type(step[1] + "\n")
	}
	init.Expect("one seat or none would do")
	init.Exits(0)
	if plan := o.Corpus("plan"); !strings.Contains(plan, "spawn triage-issues") || !strings.Contains(plan, "$7.00") {
		t.Error(plan)
	}
}
