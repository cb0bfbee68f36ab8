package web

import (
	"slices"
	"testing"
)

func TestOneByteHidesNoDiff(t *testing.T) {
	t.Parallel()
	if got, want := diffLines("+a\x00\n+b\n"), []string{"+a\\x00\n", "+b\n"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
