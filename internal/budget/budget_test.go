package budget_test

import (
	"strings"
	"testing"

	"corpus/internal/budget"
	"corpus/state"
)

func TestTokensWithNoPriceAreNotShownAsFree(t *testing.T) {
	for spend, want := range map[state.Spend]string{{Turns: 1}: "$0.00", {Tokens: 9}: "unpriced", {USD: 1.5, Tokens: 9}: "$1.50"} {
		if got := budget.Dollars(spend); got != want {
			t.Errorf("Dollars(%+v) = %q, want %q", spend, got, want)
		}
		if got := budget.Summary(spend); !strings.HasPrefix(got, want+", ") {
			t.Errorf("Summary(%+v) = %q, want it to begin with %q", spend, got, want)
		}
		if got := budget.Bill(spend, true); strings.HasSuffix(got, " notional") != (spend.USD > 0) || !strings.HasPrefix(got, want) {
			t.Errorf("on a subscription, Bill(%+v) = %q", spend, got)
		}
	}
}
