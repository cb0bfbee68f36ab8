package spec

import (
	"slices"

	"corpus/plugins/hostpb"
)

// Price is what a model's tokens cost, in dollars for a million.
type Price struct {
	Input  float64 `json:"input"`
	Output float64 `json:"output"`
	// CacheRead and CacheWrite are the input's price unless they are given.
	CacheRead  *float64 `json:"cacheRead,omitempty"`
	CacheWrite *float64 `json:"cacheWrite,omitempty"`
}

// Price returns the host's price for the first of the models that has one, or its default.
func (h Host) Price(models ...string) (Price, bool) {
	for _, model := range append(models, "default") {
		if price, ok := h.Prices[model]; ok {
			return price, true
		}
	}
	return Price{}, false
}

// Notional reports whether a subscription pays, so that nobody is billed the dollars.
func (h Host) Notional() bool { return h.Lane == hostpb.LaneSubscription }

// What a host's plugin may report, in [Host.Reports].
const (
	ReportsUSD    = "usd"
	ReportsTokens = "tokens"
	// ReportsLiveUSD and ReportsLiveTokens mean after each model call.
	ReportsLiveUSD    = "live-usd"
	ReportsLiveTokens = "live-tokens"
)

// defaultQuotaShare leaves the operator a fifth of their own subscription.
const defaultQuotaShare = 0.8

// meter notes what the host's plugin reports.
func (h *Host) meter(can *hostpb.Capabilities) {
	h.Reports = []string{}
	add := func(reported, live bool, late, early string) {
		if reported && live {
			h.Reports = append(h.Reports, early)
		} else if reported {
			h.Reports = append(h.Reports, late)
		}
	}
	// The protocol lets a model's dollars come after its tokens, as late as the turn's end.
	add(can.GetCost(), can.GetLiveUsage() && !can.GetModel(), ReportsUSD, ReportsLiveUSD)
	add(can.GetTokens(), can.GetLiveUsage(), ReportsTokens, ReportsLiveTokens)
	if can.GetQuota() && h.QuotaShare == 0 {
		h.QuotaShare = defaultQuotaShare
	}
}

// Sight is how well a limit sees a seat's spend.
type Sight int

// The sights.
const (
	Blind Sight = iota
	ByTurn
	ByCall
)

// Sees returns how well a limit on a measure sees the seat.
func (r Roster) Sees(m Measure, seat Seat) Sight {
	host := r.Hosts[seat.Host]
	sight := func(live, late string) Sight {
		if slices.Contains(host.Reports, live) {
			return ByCall
		} else if slices.Contains(host.Reports, late) {
			return ByTurn
		}
		return Blind
	}
	price, priced := host.Price(seat.Model)
	switch {
	case m == Turns:
		return ByCall
	case m == Tokens:
		return sight(ReportsLiveTokens, ReportsTokens)
	case priced && price.Input+price.Output > 0:
		return max(sight(ReportsLiveUSD, ReportsUSD), sight(ReportsLiveTokens, ReportsTokens))
	}
	return sight(ReportsLiveUSD, ReportsUSD)
}
