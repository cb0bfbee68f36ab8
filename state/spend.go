package state

import (
	"slices"

	"corpus/spec"
)

// Usage is what one or more model calls used.
type Usage struct {
	// USD is nil where the host cannot tell, which is not the same as free.
	USD        *float64 `json:"usd,omitempty"`
	Input      int64    `json:"input,omitempty"`
	Output     int64    `json:"output,omitempty"`
	CacheRead  int64    `json:"cacheRead,omitempty"`
	CacheWrite int64    `json:"cacheWrite,omitempty"`
	// Unpriced names the models that a turn's dollars leave out, whose estimates stand.
	Unpriced []string `json:"unpriced,omitempty"`
}

// Tokens returns all that the model read and wrote.
func (u Usage) Tokens() int64 { return u.Input + u.Output + u.CacheRead + u.CacheWrite }

// Absorb adds other to u, and reports true, if their sum is priced as each would be.
func (u *Usage) Absorb(other Usage) bool {
	sort := func(u Usage) [3]bool { return [3]bool{u.Tokens() == 0, u.USD == nil, u.USD != nil && *u.USD == 0} }
	if sort(*u) != sort(other) || !slices.Equal(u.Unpriced, other.Unpriced) {
		return false
	}
	if u.USD != nil {
		u.USD = new(*u.USD + *other.USD)
	}
	u.Input, u.Output = u.Input+other.Input, u.Output+other.Output
	u.CacheRead, u.CacheWrite = u.CacheRead+other.CacheRead, u.CacheWrite+other.CacheWrite
	return true
}

// Spend is a sum from the ledger.
type Spend struct {
	USD    float64 `json:"usd"`
	Tokens int64   `json:"tokens"`
	Turns  int64   `json:"turns"`
}

// Of returns one measure of the spend.
func (s Spend) Of(m spec.Measure) float64 {
	switch m {
	case spec.USD:
		return s.USD
	case spec.Tokens:
		return float64(s.Tokens)
	default:
		return float64(s.Turns)
	}
}

// Reaches reports whether the spend is at a limit in dollars or tokens. A limit of zero is none.
func (s Spend) Reaches(limit Spend) bool {
	return limit.USD > 0 && s.USD >= limit.USD-0.5/nano || limit.Tokens > 0 && s.Tokens >= limit.Tokens
}

// Plus returns the sum of two spends.
func (s Spend) Plus(other Spend) Spend {
	return Spend{USD: s.USD + other.USD, Tokens: s.Tokens + other.Tokens, Turns: s.Turns + other.Turns}
}
