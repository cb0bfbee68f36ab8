package bench

import (
	"fmt"
	"testing"

	"corpus/internal/testkit"
)

// size is a number of seats, with or without a year of history.
type size struct {
	seats int
	aged  bool
}

func (z size) String() string { return fmt.Sprint(z.seats, map[bool]string{true: "+year"}[z.aged]) }

// declared leaves room within the limit for a benchmark's own seats.
func (z size) declared() int { return min(z.seats, 10_000-spare) }

func (z size) age(b *testing.B, o *testkit.Org) {
	b.Helper()
	if z.aged {
		age(b, o, z.declared())
	}
}

func atEachSize(b *testing.B, measure func(*testing.B, size)) {
	b.Helper()
	for _, z := range []size{{10, false}, {10, true}, {100, false}, {100, true}, {1000, false}, {1000, true}, {10_000, false}} {
		b.Run(z.String(), func(b *testing.B) { measure(b, z) })
	}
}
