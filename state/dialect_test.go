package state

import (
	"reflect"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	testserver "corpus/internal/testkit/postgres"
)

func TestMain(m *testing.M) {
	defer testserver.Cleanup()
	m.Run()
}

// place is where a store is: a URL under `make test-cluster`, and otherwise a folder.
type place string

func newPlace(t *testing.T) place {
	t.Helper()
	if testserver.Wanted() {
		return place(testserver.Database(t))
	}
	return place(t.TempDir() + "/odd name?#%")
}

func (p place) try(t *testing.T) (*Store, error) {
	t.Helper()
	if strings.HasPrefix(string(p), "postgres:") {
		return Connect(t.Context(), string(p))
	}
	return Open(t.Context(), string(p))
}

func (p place) open(t *testing.T) *Store {
	t.Helper()
	s, err := p.try(t)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = s.Close() })
	return s
}

func read[T any](t *testing.T, s *Store, query func(*Tx) T) T {
	t.Helper()
	result, err := Read(t.Context(), s, query)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func TestAFollowerMissesNoEventOfManyWriters(t *testing.T) {
	t.Parallel()
	const writers, each = 4, 25
	at := newPlace(t)
	follower := at.open(t)
	changes, err := follower.Changes(t.Context(), Transcripts)
	if err != nil {
		t.Fatal(err)
	}
	var running sync.WaitGroup
	for run := range writers {
		s := at.open(t)
		running.Go(func() {
			for range each {
				if err := s.Write(t.Context(), func(tx *Tx) { // Each reads what the last wrote.
					tx.AddEvent(Event{Run: "r", Seq: tx.LastSeq("r") + 1, Seat: "a", Message: int64(run)})
				}); err != nil {
					t.Error(err)
				}
			}
		})
	}
	defer running.Wait()
	for last := (Event{}); last.Seq < writers*each; {
		<-changes
		for _, e := range read(t, follower, func(tx *Tx) []Event { return tx.SeatEvents("a", last.ID, writers*each) }) {
			if e.Seq != last.Seq+1 {
				t.Fatalf("event %d follows %d", e.Seq, last.Seq)
			}
			last = e
		}
	}
}

func TestSearchFindsWordsAndNeverSyntax(t *testing.T) {
	t.Parallel()
	change(t, newPlace(t).open(t), func(tx *Tx) {
		tx.Index(Document{Kind: DocFinding, Ref: "one", Text: "The café was closing its doors, see src/auth_token.go"})
		tx.Index(Document{Kind: DocBaton, Ref: "two", Text: "doors closed\x00 for 1e5 of o-12ab"})
		tx.Index(Document{Kind: DocRoll, Ref: "three", Text: "上传测试在CI失败了。“doors”—ajar サーバーが落ちた"})
		if found := tx.Search([]string{"测试"}, "", 10); len(found) != 1 || !strings.Contains(found[0].Text, "上传测试在CI失败了") {
			t.Errorf("got %+v for a Chinese word", found)
		}
		for query, want := range map[string]string{
			"ajar": "three", "试测": "", "ci,失败": "three", "サーバー": "three", "が落ち": "three",
			"door": "one three two", "cafe": "one", "CAFÉ": "one", "closing its": "one", "its closing": "", "the": "one", "doo*": "one three two", "doo": "",
			"token": "one", "src/auth_token.go": "one", "o-12ab": "two", "1e5": "two", `door' | "x`: "", "!&": "", "door,café": "one",
		} {
			var refs []string
			for _, d := range tx.Search(strings.Split(query, ","), "", 10) {
				if refs = append(refs, d.Ref); !strings.Contains(d.Text, "doors") {
					t.Errorf("%q: the excerpt is %q", query, d.Text)
				}
			}
			if slices.Sort(refs); strings.Join(refs, " ") != want {
				t.Errorf("%q: got %q, want %q", query, refs, want)
			}
		}
		if found := tx.Search([]string{"door"}, DocBaton, 10); len(found) != 1 {
			t.Errorf("got %+v among batons", found)
		}
	})
}

func TestACopyThereAndBackIsTheSame(t *testing.T) {
	t.Parallel()
	stores := []*Store{place(t.TempDir()).open(t), newPlace(t).open(t), place(t.TempDir()).open(t)}
	now, handoff := time.UnixMilli(1e12), ""
	change(t, stores[0], func(tx *Tx) {
		tx.AddSeat("a", now)
		tx.SetPaused("a", true)
		tx.ClaimRun(Run{ID: "r", Seat: "a", Holder: tx.AddHolder("a", "h", now)})
		tx.Charge(Entry{Seat: "a", Run: "r", At: now, Input: 1 << 40}, time.UTC)
		tx.AddReceipts([]Receipt{{ID: "one"}})
		handoff = tx.AddHandoff(Handoff{Seat: "a"}, Words{Baton: []byte("a baton\x00\xff")})
		for range 300 {
			tx.AddMessage(Message{Seat: "a", Text: "né", Status: Queued})
		}
	})
	contents := func(tx *Tx) []any {
		return []any{Identity.Get(tx), tx.Seats(), tx.LiveRuns(), tx.RunSpend("r"), tx.Receipts("", 9), string(tx.Words(handoff).Baton),
			tx.Inbox("a", Queued, 999), len(tx.Search([]string{"baton"}, "", 9))}
	}
	for i, to := range stores[1:] {
		err := stores[i].View(t.Context(), func(from *Tx) error {
			_, err := to.Replace(t.Context(), from, func(*Tx) error { return nil }, func(*Tx) {})
			return err
		})
		if err != nil || !reflect.DeepEqual(read(t, to, contents), read(t, stores[0], contents)) {
			t.Fatalf("copy %d differs: %v", i, err)
		}
	}
	change(t, stores[1], func(tx *Tx) {
		if id := tx.AddMessage(Message{Seat: "a", Text: "odd \x00\xff"}); id != 301 {
			t.Errorf("the next message is %d", id)
		}
	})
}
