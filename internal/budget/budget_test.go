package budget_test

import (
	"testing"

	"corpus/internal/budget"
	"corpus/state"
)

func TestTokensWithNoPriceAreNotShownAsFree(t *testing.T) {
	for spend, want := range map[state.Spend]string{{Turns: 1}: "$0.00", {Tokens: 9}: "unpriced", {USD: 1.5, Tokens: 9}: "$1.50"} {
		if got := budget.Dollars(spend); got != want {
			t.Errorf("Dollars(%+v) = %q, want %q", spend, got, want)
		}
	}
}
