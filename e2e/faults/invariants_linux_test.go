package faults

import (
	"database/sql"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"corpus/internal/proc"
	"corpus/internal/testkit"
	"corpus/reconciler"
)

var versions = regexp.MustCompile(`version-\d+\.`)

// recover does no more than an operator would, waits for the work to drain, and stops.
func (s *storm) recover() {
	s.Corpus("up")
	drained := func() bool {
		s.Corpus("resume")
		busy := func(seat reconciler.SeatReport) bool {
			return seat.Queued > 0 || seat.Status != reconciler.Idle && seat.Status != reconciler.Asleep
		}
		return s.confirmAll() && s.advanceJobs() && !slices.ContainsFunc(s.Status().Seats, busy)
	}
	if !testkit.Eventually(drained) {
		output, _ := s.Command("sh", "-c", "corpus apply --yes; corpus status; corpus job list; git status --short").CombinedOutput()
		s.t.Errorf("the work did not drain:\n%s", output)
	}
	s.checkOnlyTheResident()
	s.Corpus("down")
}

// checkOnlyTheResident finds the orphans that `corpus down` would hide. The resident's
// agent is a shell and the process that it leaves behind.
func (s *storm) checkOnlyTheResident() {
	want := map[kind]int{"loop": 1, "supervisor": 1, "plugin": 1, "": 2}
	counted := func(ids []proc.ID, n int) bool { return len(ids) == n }
	if !testkit.Eventually(func() bool { return maps.EqualFunc(s.processes(), want, counted) }) {
		s.t.Errorf("at rest, the processes are %v", s.processes())
	}
}

func (s *storm) check() {
	if !testkit.Eventually(func() bool { return len(s.processes()) == 0 }) {
		s.t.Errorf("orphans: %v", s.processes())
	}
	if marks, _ := filepath.Glob(filepath.Join(s.Dir, ".agent/*/two-holders")); len(marks) > 0 {
		s.t.Errorf("a seat had two agents at once: %v", marks)
	}
	s.Corpus("doctor")
	s.Corpus("plan", "--check")
	s.checkLandings()

	db, err := sql.Open("sqlite", filepath.Join(s.Dir, ".git/corpus/state.db"))
	if err != nil {
		s.t.Fatal(err)
	}
	defer db.Close()
	one := func(query string, args ...any) (value string) {
		if err := db.QueryRowContext(s.t.Context(), query, args...).Scan(&value); err != nil {
			s.t.Errorf("%s %v: %v", query, args, err)
		}
		return value
	}
	s.checkReceipts(one)
	s.checkMessages(one)
	s.checkAcknowledged(one)
	s.checkStore(one)
}

// asker runs a query that yields one value.
type asker func(query string, args ...any) string

// checkReceipts follows the versions that the roster and the squad have gone through.
func (s *storm) checkReceipts(one asker) {
	times := map[string]int{}
	const charters = `SELECT json_extract(c.value, '$.after') AS text FROM receipts, json_each(body, '$.changes') c WHERE kind = 'update'`
	const prompts = `SELECT CAST(data AS TEXT) FROM receipts JOIN squad_files ON revision = json_extract(body, '$.content.digest')
		JOIN squad_blobs ON digest = blob WHERE kind = 'squad-install'`
	for _, version := range versions.FindAllString(one(`SELECT COALESCE(GROUP_CONCAT(text), '') FROM (`+charters+` UNION ALL `+prompts+`)`), -1) {
		if times[version]++; !s.wanted[version] || times[version] > 1 {
			s.t.Errorf("%s was applied unconfirmed, or twice", version)
		}
	}
	for _, version := range slices.Concat(s.applied[rosterFile], s.applied[squadFile]) {
		if times[version] == 0 {
			s.t.Errorf("the apply of %s is lost", version)
		}
	}
}

func (s *storm) checkLandings() {
	landed := strings.Fields(s.Run("git", "log", "--format=%(trailers:key=Corpus-Request,valueonly)", "main"))
	slices.Sort(landed)
	if len(slices.Compact(slices.Clone(landed))) != len(landed) {
		s.t.Errorf("a request landed twice: %v", landed)
	}
	for _, request := range s.landings {
		if !slices.Contains(landed, request) {
			s.t.Errorf("the landing of %s is lost", request)
		}
	}
	if stale := s.Run("git", "status", "--porcelain", "--", "file*.txt"); stale != "" {
		s.t.Errorf("the checkout did not follow its branch:\n%s", stale)
	}
}

func (s *storm) checkMessages(one asker) {
	taken := map[string]int{}
	for task := range strings.FieldsSeq(s.Read(".agent/one/log") + s.Read(".agent/two/log") + s.Read(".agent/keeper/log")) {
		if taken[task]++; taken[task] > 1 {
			s.t.Errorf("%s was done twice", task)
		}
	}
	s.finished = 0
	for id, task := range s.sent {
		switch outcome := one(`SELECT status || ' on attempt ' || attempts FROM messages WHERE id = $1`, id); {
		case outcome == "done on attempt 1" && taken[task] == 1:
			s.finished++
		case outcome != "failed on attempt 1":
			s.t.Errorf("%s is %s, and was taken %d times", task, outcome, taken[task])
		}
	}
	// Only a turn that a kill cut short fails.
	if failed, kills := len(s.sent)-s.finished, s.kills["supervisor"]+s.kills["plugin"]; failed > kills {
		s.t.Errorf("%d turns failed, from %d kills", failed, kills)
	}
}

func (s *storm) checkAcknowledged(one asker) {
	for query, keys := range map[string][]string{
		`SELECT COUNT(*) FROM obligations WHERE id = $1 AND status = 'open'`: s.obligations,
		`SELECT COUNT(*) FROM handoff_words WHERE CAST(baton AS TEXT) = $1`:  s.batons,
		`SELECT COUNT(*) FROM requests WHERE id = $1`:                        s.requests,
		`SELECT COUNT(*) FROM jobs WHERE id = $1`:                            s.jobs,
	} {
		for _, key := range keys {
			if n := one(query, key); n != "1" {
				s.t.Errorf("%s gives %s for %q", query, n, key)
			}
		}
	}
}

func (s *storm) checkStore(one asker) {
	for what, query := range map[string]string{
		"ledger rows without their usage events": `SELECT (SELECT COUNT(*) FROM ledger WHERE input > 0) - COUNT(*) FROM events WHERE kind = 'usage'`,
		"totals that differ from the ledger": `SELECT COUNT(*) FROM totals t WHERE tokens <>
			(SELECT COALESCE(SUM(input), 0) FROM ledger WHERE at >= t.starts AND at < t.ends AND t.seat IN ('', seat))`,
		"finished tasks that were not charged": `SELECT COUNT(*) FROM messages WHERE status = 'done' AND text LIKE 'task-%'
			AND id NOT IN (SELECT message FROM ledger WHERE input > 0)`,
		"runs of one seat that overlap": `SELECT COUNT(*) FROM runs a JOIN runs b ON a.seat = b.seat AND a.began < b.began AND b.began < a.ended`,
		"holders of one seat that overlap": `SELECT COUNT(*) FROM holders a JOIN holders b ON a.seat = b.seat AND a.id < b.id
			AND (a.ended = 0 OR b.began < a.ended)`,
		"leases that overlap":     `SELECT COUNT(*) FROM jobs a JOIN jobs b ON a.lease = b.lease AND a.seq < b.seq AND b.began < a.ended`,
		"obligations added twice": `SELECT COUNT(*) - COUNT(DISTINCT what) FROM obligations`,
		"runs left open":          `SELECT COUNT(*) FROM runs WHERE ended = 0`,
		"intents left open":       `SELECT COUNT(*) FROM intents`,
	} {
		if n := one(query); n != "0" {
			s.t.Errorf("there are %s %s", n, what)
		}
	}
}
