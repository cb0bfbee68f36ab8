package state

import (
	"compress/gzip"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"corpus/spec"
)

// Each fixture is a backup of the organisation in e2e/ui/testdata/acme.txtar, made by a
// released version. None may ever be changed or removed.
func TestReleasedStoresOpenWhole(t *testing.T) {
	t.Parallel()
	fixtures, _ := filepath.Glob("testdata/format-*.db.gz")
	if len(fixtures) == 0 {
		t.Fatal("there is no fixture")
	}
	for _, fixture := range fixtures {
		s, err := Open(t.Context(), unpack(t, fixture))
		if err != nil {
			t.Fatalf("%s: %v", fixture, err)
		}
		err = s.View(t.Context(), func(tx *Tx) error {
			receipts, err := tx.Verify()
			roster, jobs := tx.Confirmed().Roster, tx.Jobs(true)
			handoff, _ := tx.LastHandoff("architect")
			owed, _ := tx.Obligation("flaky-upload")
			for what, whole := range map[string]bool{
				"receipts":    receipts == len(tx.Receipts("", 100)) && receipts >= 13,
				"seats":       len(roster.Seats) == 6 && roster.InForce("scribe") == spec.OnDemand && *roster.Seats["builder"].Budget.USD == 12,
				"ledger":      tx.Spent(spec.Window{End: 1 << 60})["builder"] == Spend{USD: 4.7, Tokens: 2_480_000, Turns: 2},
				"transcripts": len(tx.SeatEvents("architect", 0, 100)) > 5,
				"baton":       strings.Contains(string(tx.Words(handoff.ID).Baton), "a timeout, not a race") && len(tx.Pins("architect")) == 1,
				"obligations": owed.Open() && len(tx.Search([]string{"reused"}, DocFinding, 10)) == 1,
				"jobs":        len(jobs) == 1 && len(Reviews.Of(tx, jobs[0].ID)) == 2,
				"squads":      len(tx.Revision(roster.Squads["review"].Digest).Files) == 2,
			} {
				if !whole {
					t.Errorf("%s has lost its %s", fixture, what)
				}
			}
			return err
		})
		if err := errors.Join(err, s.Close()); err != nil {
			t.Errorf("%s: %v", fixture, err)
		}
	}
}

func unpack(t *testing.T, fixture string) (dir string) {
	t.Helper()
	packed, err := os.Open(fixture)
	if err != nil {
		t.Fatal(err)
	}
	defer packed.Close()
	var content []byte
	unpacked, err := gzip.NewReader(packed)
	if err == nil {
		content, err = io.ReadAll(unpacked)
	}
	dir = t.TempDir()
	if err := errors.Join(err, os.WriteFile(filepath.Join(dir, File), content, 0o600)); err != nil {
		t.Fatal(err)
	}
	return dir
}
