package state

import (
	"database/sql"
	"math"
	"slices"
	"time"

	"corpus/spec"
)

// nano is how many of the ledger's units make a dollar. Whole numbers add up exactly.
const nano = 1e9

// Everyone is the name under which the whole organisation's spend is summed.
const Everyone = ""

// Entry is a line of the ledger, or the sum of several.
type Entry struct {
	Seat  string    `json:"seat"`
	Run   string    `json:"run"`
	Model string    `json:"model"`
	At    time.Time `json:"-"`
	// Message is the turn that it belongs to, if any.
	Message int64 `json:"-"`
	Usage
	Turns int64 `json:"turns"`
	// Notional dollars are what a subscription's usage would have cost.
	Notional bool `json:"notional"`
	// Estimated dollars come from declared prices, and stand until the host reports its own.
	Estimated bool `json:"-"`
}

// dollars scans the ledger's units.
type dollars struct{ set func(float64) }

func (d dollars) Scan(value any) error {
	var units sql.NullInt64
	err := units.Scan(value)
	if units.Valid {
		d.set(float64(units.Int64) / nano)
	}
	return err
}

const sumLedger = `COALESCE(SUM(nano_usd), 0), COALESCE(SUM(input + output + cache_read + cache_write), 0), COALESCE(SUM(turns), 0) FROM ledger`

func spendColumns(s *Spend) []any {
	return []any{dollars{func(usd float64) { s.USD = usd }}, &s.Tokens, &s.Turns}
}

// Charge adds a line to the ledger, and to the running totals of its hour, day, week
// and month in the given zone, so that no budget check has to read the ledger.
func (tx *Tx) Charge(e Entry, zone *time.Location) {
	for _, period := range spec.Periods() {
		tx.openTotals(period.Window(e.At.In(zone)))
	}
	var cost sql.NullInt64
	if e.USD != nil {
		cost = sql.NullInt64{Int64: int64(math.Round(*e.USD * nano)), Valid: true}
	}
	tx.exec(`INSERT INTO ledger (seat, run, message, model, at, nano_usd, input, output, cache_read, cache_write, turns, notional, estimated)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13)`,
		e.Seat, e.Run, e.Message, e.Model, millis(e.At), cost, e.Input, e.Output, e.CacheRead, e.CacheWrite, e.Turns, e.Notional, e.Estimated)
	// Every open window that holds the time is kept right, also one opened in another zone.
	for _, seat := range []string{e.Seat, Everyone} {
		tx.exec(`INSERT INTO totals (ends, starts, seat, nano_usd, tokens, turns)
			SELECT ends, starts, $1, $3, $4, $5 FROM total_windows WHERE ends > $2 AND starts <= $2
			ON CONFLICT (ends, starts, seat) DO UPDATE SET nano_usd = totals.nano_usd + $3, tokens = totals.tokens + $4, turns = totals.turns + $5`,
			seat, millis(e.At), cost.Int64, e.Tokens(), e.Turns)
	}
}

// openTotals starts keeping totals for a window, from what the ledger has in it.
func (tx *Tx) openTotals(w spec.Window) {
	if !tx.exec(`INSERT INTO total_windows (ends, starts) VALUES ($1, $2) ON CONFLICT DO NOTHING`, w.End, w.Start) {
		return
	}
	const insert, within = `INSERT INTO totals (ends, starts, seat, nano_usd, tokens, turns) SELECT $1, $2, `, ` WHERE at < $1 AND at >= $2`
	tx.exec(insert+`seat, `+sumLedger+within+` GROUP BY seat`, w.End, w.Start)
	tx.exec(insert+`'', `+sumLedger+within, w.End, w.Start)
}

// Spent returns what each seat, and [Everyone], has spent in a window.
func (tx *Tx) Spent(w spec.Window) map[string]Spend {
	type total struct {
		seat string
		Spend
	}
	columns := func(t *total) []any { return append([]any{&t.seat}, spendColumns(&t.Spend)...) }
	totals := all(tx, columns, `SELECT seat, nano_usd, tokens, turns FROM totals WHERE ends = $1 AND starts = $2`, w.End, w.Start)
	if len(totals) == 0 { // Nothing has been charged in it, unless in another zone.
		const within = ` WHERE at < $1 AND at >= $2`
		totals = all(tx, columns, `SELECT seat, `+sumLedger+within+` GROUP BY seat UNION ALL SELECT '', `+sumLedger+within, w.End, w.Start)
	}
	spent := make(map[string]Spend, len(totals))
	for _, t := range totals {
		spent[t.seat] = t.Spend
	}
	return spent
}

// RunSpend returns what one run has spent.
func (tx *Tx) RunSpend(run string) Spend {
	spend, _ := first(tx, spendColumns, `SELECT `+sumLedger+` WHERE run = $1`, run)
	return spend
}

// SeatSpend returns what one seat has spent since a time.
func (tx *Tx) SeatSpend(seat string, since time.Time) Spend {
	spend, _ := first(tx, spendColumns, `SELECT `+sumLedger+` WHERE seat = $1 AND at >= $2`, seat, millis(since))
	return spend
}

// SettleEstimates returns the dollars estimated in one turn since this was last called
// for it, except for the given models.
func (tx *Tx) SettleEstimates(run string, message int64, except []string) (usd float64) {
	const estimates = ` WHERE run = $1 AND message = $2 AND estimated`
	for _, model := range all(tx, column[string], `SELECT DISTINCT model FROM ledger`+estimates, run, message) {
		if !slices.Contains(except, model) {
			spend, _ := first(tx, spendColumns, `SELECT `+sumLedger+estimates+` AND model = $3`, run, message, model)
			tx.exec(`UPDATE ledger SET estimated = FALSE`+estimates+` AND model = $3`, run, message, model)
			usd += spend.USD
		}
	}
	return usd
}

// Prepaid reports whether a turn's host has reported dollars, and as yet no tokens for them.
func (tx *Tx) Prepaid(run string, message int64) bool {
	const turn = `SELECT 1 FROM ledger WHERE run = $1 AND message = $2 AND `
	_, prepaid := first(tx, column[int], `SELECT 1 WHERE NOT EXISTS (`+turn+`input + output + cache_read + cache_write > 0)
		AND EXISTS (`+turn+`nano_usd > 0)`, run, message)
	return prepaid
}

// Entries returns a window of the ledger, summed by seat, run and model.
func (tx *Tx) Entries(w spec.Window) []Entry {
	return all(tx, func(e *Entry) []any {
		cost := dollars{func(usd float64) { e.USD = &usd }}
		return []any{&e.Seat, &e.Run, &e.Model, &e.Notional, cost, &e.Input, &e.Output, &e.CacheRead, &e.CacheWrite, &e.Turns}
	}, `SELECT seat, run, model, notional, SUM(nano_usd), SUM(input), SUM(output), SUM(cache_read), SUM(cache_write), SUM(turns)
		FROM ledger WHERE at < $1 AND at >= $2 GROUP BY seat, run, model, notional ORDER BY seat, MIN(at), model`, w.End, w.Start)
}

// ThreadSpend returns what was spent in a thread, and in those whose keys begin with its own and a slash.
func (tx *Tx) ThreadSpend(key string) Spend {
	spend, _ := first(tx, spendColumns, `SELECT `+sumLedger+` WHERE run IN
		(SELECT id FROM runs WHERE thread <> '' AND (thread = $1 OR thread > $1 || '/' AND thread < $1 || '0'))`, key)
	return spend
}

// TurnSpend returns what one turn spent.
func (tx *Tx) TurnSpend(m Message) Spend {
	spend, _ := first(tx, spendColumns, `SELECT `+sumLedger+` WHERE run = $1 AND message = $2`, m.Run, m.ID)
	return spend
}
