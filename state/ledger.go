package state

import (
	"database/sql"
	"math"
)

// nano is how many of the ledger's units make a dollar. Whole numbers add up exactly.
const nano = 1e9

// Usage is what one or more model calls used.
type Usage struct {
	// USD is nil where the host cannot tell, which is not the same as free.
	USD        *float64 `json:"usd,omitempty"`
	Input      int64    `json:"input,omitempty"`
	Output     int64    `json:"output,omitempty"`
	CacheRead  int64    `json:"cacheRead,omitempty"`
	CacheWrite int64    `json:"cacheWrite,omitempty"`
}

// Tokens returns all that the model read and wrote.
func (u Usage) Tokens() int64 { return u.Input + u.Output + u.CacheRead + u.CacheWrite }

// Spend is a sum from the ledger.
type Spend struct {
	USD    float64 `json:"usd"`
	Tokens int64   `json:"tokens"`
}

// Charge enters a usage event in the ledger.
func (tx *Tx) Charge(e Event) {
	var cost sql.NullInt64
	if e.Usage.USD != nil {
		cost = sql.NullInt64{Int64: int64(math.Round(*e.Usage.USD * nano)), Valid: true}
	}
	tx.exec(`INSERT INTO ledger (run, seq, seat, model, at, nano_usd, input, output, cache_read, cache_write)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10)`,
		e.Run, e.Seq, e.Seat, e.Name, millis(e.At), cost, e.Usage.Input, e.Usage.Output, e.Usage.CacheRead, e.Usage.CacheWrite)
}

// Spent returns what each seat has spent.
func (tx *Tx) Spent() map[string]Spend {
	type sum struct {
		seat         string
		cost, tokens int64
	}
	spent := map[string]Spend{}
	for _, s := range all(tx, func(s *sum) []any { return []any{&s.seat, &s.cost, &s.tokens} },
		`SELECT seat, COALESCE(SUM(nano_usd), 0), SUM(input + output + cache_read + cache_write) FROM ledger GROUP BY seat`) {
		spent[s.seat] = Spend{USD: float64(s.cost) / nano, Tokens: s.tokens}
	}
	return spent
}
