package state

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"corpus/spec"
)

func change(t *testing.T, s *Store, f func(*Tx)) {
	t.Helper()
	if err := s.Write(t.Context(), f); err != nil {
		t.Fatal(err)
	}
}

func TestNewerFormatIsRefusedUntouched(t *testing.T) {
	t.Parallel()
	at := newPlace(t)
	s, dir := at.open(t), string(at)
	change(t, s, func(tx *Tx) { tx.exec(`INSERT INTO goose_db_version (version_id, is_applied) VALUES (9999, TRUE)`) })
	_ = s.Close()
	before, _ := os.ReadFile(filepath.Join(dir, File))
	_, err := at.try(t)
	if after, _ := os.ReadFile(filepath.Join(dir, File)); err == nil || !strings.Contains(err.Error(), "upgrade corpus") || !bytes.Equal(before, after) {
		t.Errorf("got %v", err)
	}
}

func TestOneOfManyOpensAndClaimsWins(t *testing.T) {
	t.Parallel()
	at := newPlace(t)
	var wins atomic.Int32
	var identities sync.Map
	var racers sync.WaitGroup
	for i := range 8 {
		racers.Go(func() {
			s, err := at.try(t)
			if err == nil {
				err = errors.Join(s.Write(t.Context(), func(tx *Tx) {
					identities.Store(Identity.Get(tx), true)
					holder, held := tx.CurrentHolder("a")
					if !held {
						holder.ID = tx.AddHolder("a", "h", time.Now())
					}
					if tx.ClaimRun(Run{ID: string(rune('a' + i)), Seat: "a", Holder: holder.ID}) {
						wins.Add(1)
					}
				}), s.Close())
			}
			if err != nil {
				t.Error(err)
			}
		})
	}
	racers.Wait()
	made := 0
	for range identities.Range {
		made++
	}
	if wins.Load() != 1 || made != 1 {
		t.Errorf("%d claims won, under %d identities", wins.Load(), made)
	}
}

func TestAFailedStatementUndoesTheChange(t *testing.T) {
	t.Parallel()
	s := newPlace(t).open(t)
	err := s.Write(t.Context(), func(tx *Tx) {
		Paused.Set(tx, true)
		tx.AddSeat("a", time.Now())
		tx.AddSeat("a", time.Now())
	})
	if paused, _ := Read(t.Context(), s, Paused.Get); err == nil || paused {
		t.Errorf("got %v, and paused is %t", err, paused)
	}
}

func TestAnAlteredReceiptBreaksTheChain(t *testing.T) {
	t.Parallel()
	for _, alteration := range []string{`UPDATE receipts SET body = replace(body, 'two', 'owt')`, `DELETE FROM receipts WHERE seq = 2`} {
		change(t, newPlace(t).open(t), func(tx *Tx) {
			tx.AddReceipts([]Receipt{{ID: "one"}, {ID: "two"}})
			tx.AddReceipts([]Receipt{{ID: "three"}})
			n, whole := tx.Verify()
			tx.exec(alteration)
			if _, broken := tx.Verify(); n != 3 || whole != nil || broken == nil {
				t.Errorf("%s: before, %d and %v; after, %v", alteration, n, whole, broken)
			}
		})
	}
}

// Processes may disagree about the local zone. Each must still see all the spend.
func TestTotalsAgreeWithTheLedgerInAnyZone(t *testing.T) {
	t.Parallel()
	zones := []*time.Location{time.UTC, time.FixedZone("", 5*3600+2700), time.FixedZone("", -9*3600)}
	change(t, newPlace(t).open(t), func(tx *Tx) {
		var charged []time.Time
		for i, at := 0, time.Date(2027, time.January, 30, 0, 0, 0, 0, time.UTC); i < 60; i++ {
			at = at.Add(time.Duration(i*i%97) * time.Minute * 2)
			tx.Charge(Entry{Seat: "a", At: at, Input: 1}, zones[i*i%2])
			charged = append(charged, at)
			for _, period := range spec.Periods() {
				window, want := period.Window(at.In(zones[i%3])), int64(0)
				for _, earlier := range charged {
					if earlier.UnixMilli() >= window.Start {
						want++
					}
				}
				if spent := tx.Spent(window); spent["a"].Tokens != want || spent[Everyone].Tokens != want {
					t.Fatalf("charge %d, by the %s: got %+v, want %d", i, period, spent, want)
				}
			}
		}
	})
}
