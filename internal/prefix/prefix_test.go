package prefix

import (
	"errors"
	"strings"
	"testing"
)

func TestResolve(t *testing.T) {
	t.Parallel()
	ids, unknown := []string{"g/b/page", "r-12", "g/b/page", "r-1", "r-3"}, errors.New("no such id")
	for typed, want := range map[string]string{"r-1": "r-1", "r-12": "r-12", "g/b/pa": "g/b/page"} {
		if got, err := Resolve(typed, ids, unknown); got != want || err != nil {
			t.Errorf("%q is %q, %v; want %q", typed, got, err, want)
		}
	}
	for typed, want := range map[string]string{"": "no such id", "x": "no such id", "r-123": "no such id", "r-": "such as r-1, r-12, r-3:"} {
		if got, err := Resolve(typed, ids, unknown); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q is %q, %v; want the error %q", typed, got, err, want)
		}
	}
}
