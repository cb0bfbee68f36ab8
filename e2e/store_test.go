package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"corpus/internal/testkit"
)

func TestNoSpendWhileTheStoreFails(t *testing.T) {
	t.Parallel()
	o := testkit.Applied(t, `
org: name: "demo"
hosts: local: {plugin: "exec", options: command: ["sh"]}
seats: a: {role: "verifier", duty: "Run.", reason: "A test.", host: "local"}`)

	o.Alter(`CREATE TRIGGER no_room BEFORE INSERT ON ledger WHEN NEW.input > 0 BEGIN SELECT RAISE(FAIL, 'disk full'); END`)
	o.Corpus("send", "a", `trap 'touch "$CORPUS_LOCKER/stopped"' TERM; echo '{"corpus":"usage","tokens":7}'; sleep 600 & wait`)
	if !testkit.Eventually(func() bool { _, err := os.Stat(filepath.Join(o.Dir, ".agent/a/stopped")); return err == nil }) {
		t.Error("the turn went on")
	}
	o.Alter(`DROP TRIGGER no_room`)
	if !testkit.Eventually(func() bool { return strings.Contains(o.Seat("a").Detail, "could not be recorded") }) || o.Seat("a").Spent.Tokens != 7 {
		t.Errorf("afterwards: %+v", o.Seat("a"))
	}
}
