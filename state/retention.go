package state

import "time"

// maxDropped is the most stretches that one call drops, so that no change takes long.
const maxDropped = 8

// Retain ends a stretch of a run's transcript at an event, and then drops the oldest
// stretches: those that ended before a time, or that maxBytes of later ones have
// followed. The texts of their prompts go with them. The ledger and every other record stay.
func (tx *Tx) Retain(last Event, since time.Time, maxBytes int64) {
	tx.topic = Transcripts
	defer func() { tx.topic = Work }()
	const rowBytes = 100
	total, _ := first(tx, column[int64], `SELECT (SELECT COALESCE(MAX(total), 0) FROM stretches) + COALESCE(SUM(octet_length(body) + $2), 0) FROM events
		WHERE run = $1 AND seq > (SELECT COALESCE(MAX(seq), 0) FROM stretches WHERE run = $1)`, last.Run, rowBytes)
	tx.exec(`INSERT INTO stretches (total, run, seq, ended) VALUES ($1, $2, $3, $4) ON CONFLICT DO NOTHING`, total, last.Run, last.Seq, millis(last.At))

	type stretch struct {
		total, seq int64
		run        string
		ended      time.Time
	}
	columns := func(s *stretch) []any { return []any{&s.total, &s.seq, &s.run, instant{&s.ended}} }
	for _, s := range all(tx, columns, `SELECT total, seq, run, ended FROM stretches WHERE total < $1 ORDER BY total LIMIT $2`, total, maxDropped) {
		if s.ended.After(since) && total-s.total < maxBytes {
			return
		}
		tx.exec(`UPDATE messages SET text = '' WHERE ended > 0 AND id IN (SELECT message FROM events WHERE run = $1 AND seq <= $2)`, s.run, s.seq)
		// A run's last event stays until a later stretch goes, so that its numbering goes on.
		tx.exec(`DELETE FROM events WHERE run = $1 AND (seq < $2 OR seq = $2 AND kind = 'exit')`, s.run, s.seq)
		tx.exec(`DELETE FROM stretches WHERE total = $1`, s.total)
	}
}
