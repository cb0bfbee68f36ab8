package e2e

import (
	"database/sql"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"corpus/internal/testkit"
)

func TestNoSpendWhileTheStoreFails(t *testing.T) {
	t.Parallel()
	o := testkit.New(t)
	o.Write("roster.cue", `
org: name: "demo"
hosts: local: {plugin: "exec", options: command: ["sh"]}
seats: a: {role: "verifier", duty: "Run.", reason: "A test.", host: "local"}`)
	o.Corpus("apply", "--yes")
	db, err := sql.Open("sqlite", filepath.Join(o.Dir, ".git/corpus/state.db")+"?_pragma=busy_timeout(30000)")
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close()
	alter := func(statement string) {
		if _, err := db.ExecContext(t.Context(), statement); err != nil {
			t.Fatal(err)
		}
	}

	alter(`CREATE TRIGGER no_room BEFORE INSERT ON ledger WHEN NEW.input > 0 BEGIN SELECT RAISE(FAIL, 'disk full'); END`)
	o.Corpus("send", "a", `trap 'touch "$CORPUS_LOCKER/stopped"' TERM; echo '{"corpus":"usage","tokens":7}'; sleep 600 & wait`)
	if !testkit.Eventually(func() bool { _, err := os.Stat(filepath.Join(o.Dir, ".agent/a/stopped")); return err == nil }) {
		t.Error("the turn went on")
	}
	alter(`DROP TRIGGER no_room`)
	if !testkit.Eventually(func() bool { return strings.Contains(o.Seat("a").Detail, "could not be recorded") }) || o.Seat("a").Spent.Tokens != 7 {
		t.Errorf("afterwards: %+v", o.Seat("a"))
	}
}
