package agents

import (
	"testing"

	"corpus/internal/testkit/model"
)

func TestAttachAllowsADeniedToolOnce(t *testing.T) {
	onHosts(t, func(t *testing.T, o trial) {
		t.Helper()
		o.Env = append(o.Env, "TERM=xterm-256color")
		o.declare(`tools: ["read"]`)
		write := func(name string) model.Step { return model.Shell(`echo ran > "$CORPUS_LOCKER/` + name + `"`) }
		o.Model.Script(write("first"), model.Say("refused-at-first"), write("second"), model.Say("allowed-once"), write("third"), model.Say("refused-again"))
		attach := o.Terminal("attach", "a")
		attach.Expect("asleep")
		for _, step := range [][2]string{{"Try.", "refused-at-first"}, {"/allow", "allowed-once"}, {"Again.", "refused-again"}} {
			attach.Type(step[0] + "\r")
			attach.Expect(step[1])
			o.rest()
		}
		attach.Type("\x04")
		attach.Exits(0)
		if got := o.Read(".agent/a/first") + "," + o.Read(".agent/a/second") + "," + o.Read(".agent/a/third"); got != ",ran\n," {
			t.Errorf("the commands left %q", got)
		}
	}, "claude", "codex")
}
