package e2e

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"corpus/internal/testkit"
	"corpus/state"
)

// Doctor names each kind of damage and its remedy, and the remedy works while the loop runs.
func TestDamageIsFoundAndABackupMendsIt(t *testing.T) {
	t.Parallel()
	alter := func(statement string) func(*testing.T, *testkit.Org) {
		return func(_ *testing.T, o *testkit.Org) { o.Alter(statement) }
	}
	rewrite := func(change func([]byte) []byte) func(*testing.T, *testkit.Org) {
		return func(t *testing.T, o *testkit.Org) {
			t.Helper()
			o.Alter(`PRAGMA wal_checkpoint(TRUNCATE)`)
			content, err := os.ReadFile(o.State(state.File))
			if err != nil || os.WriteFile(o.State(state.File), change(content), 0o600) != nil {
				t.Fatal("cannot rewrite the store", err)
			}
		}
	}
	const page = 4096
	for name, c := range map[string]struct {
		damage func(*testing.T, *testkit.Org)
		found  string
	}{
		"the chain's end": {alter(`DELETE FROM receipts WHERE seq = (SELECT MAX(seq) FROM receipts)`), `does not lead to the confirmed seat "a"`},
		"a receipt":       {alter(`UPDATE receipts SET body = replace(body, 'newly', 'oddly') WHERE seq = 2`), "altered at receipt 2"},
		"a seat's text":   {alter(`UPDATE confirmed SET body = replace(body, '"duty":"', '"duty":"Not ')`), `does not lead to the confirmed seat "a"`},
		"a seat's row":    {alter(`DELETE FROM confirmed WHERE kind = 'seat'`), `seat "a" is missing`},
		"a squad's file":  {alter(`UPDATE squad_blobs SET data = x'00'`), "missing or altered"},
		"the totals":      {alter(`UPDATE totals SET turns = 0`), "totals differ from the ledger"},
		"some pages": {rewrite(func(old []byte) []byte {
			copy(old[20*page:], bytes.Repeat([]byte{0xff}, 30*page))
			return old
		}), "damaged"},
		"its end": {rewrite(func(old []byte) []byte { return old[:25*page] }), "damaged"},
		"all":     {rewrite(func(old []byte) []byte { return bytes.Repeat([]byte("x"), len(old)) }), "damaged"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			o, backup := testkit.New(t), filepath.Join(testkit.TempDir(t), "backup.db")
			o.Write("roster.cue", shellSeat+"\nsquads: crew: {}")
			o.Write("squads/crew/squad.cue", `name: "crew", agents: a: prompt: "a.md"`)
			o.Write("squads/crew/a.md", "Work.")
			o.Corpus("apply", "--yes")
			o.Corpus("ask", "a", "true")
			o.Corpus("down")
			o.Corpus("up")
			o.Corpus("doctor")
			o.Corpus("state", "backup", backup)
			c.damage(t, o)
			report, err := o.Command("corpus", "doctor").CombinedOutput()
			if err == nil || !bytes.Contains(report, []byte(c.found)) || !bytes.Contains(report, []byte("corpus state restore")) {
				t.Errorf("doctor ended with %v:\n%s", err, report)
			}
			if said := o.Corpus("state", "restore", backup, "--yes"); strings.Contains(said, "is kept in") {
				if kept, _ := filepath.Glob(o.State("damaged-*", state.File)); len(kept) != 1 {
					t.Errorf("the damaged store is kept as %q", kept)
				}
			}
			o.Corpus("doctor")
			o.Corpus("resume")
			if answer := o.Corpus("ask", "a", "echo back"); !strings.Contains(answer, "back") {
				t.Errorf("the seat answers %q", answer)
			}
		})
	}
}
