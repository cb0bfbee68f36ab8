package budget

import (
	"fmt"
	"strings"

	"github.com/dustin/go-humanize"

	"corpus/spec"
	"corpus/state"
)

// Amount returns a quantity of a measure as people read it.
func Amount(m spec.Measure, quantity float64) string {
	switch {
	case m == spec.USD && quantity != 0 && quantity < 0.01:
		return "$" + humanize.FtoaWithDigits(quantity, 6)
	case m == spec.USD:
		return fmt.Sprintf("$%.2f", quantity)
	case quantity >= 1e6:
		return humanize.FtoaWithDigits(quantity/1e6, 2) + "M " + string(m)
	case quantity == 1:
		return "1 " + strings.TrimSuffix(string(m), "s")
	}
	return humanize.Comma(int64(quantity)) + " " + string(m)
}

// Dollars returns a spend's money as people read it. Tokens with no price are not free.
func Dollars(s state.Spend) string {
	if s.USD == 0 && s.Tokens > 0 {
		return "unpriced"
	}
	return Amount(spec.USD, s.USD)
}

// Bill is [Dollars] for a seat's spend, which is notional if a subscription pays.
func Bill(s state.Spend, notional bool) string {
	if notional && s.USD > 0 {
		return Dollars(s) + " notional"
	}
	return Dollars(s)
}

// Summary returns a spend's money and its tokens.
func Summary(s state.Spend) string {
	return fmt.Sprintf("%s, %d tokens", Dollars(s), s.Tokens)
}
