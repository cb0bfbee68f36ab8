package lab

import (
	"fmt"
	"testing"
)

func FuzzScore(f *testing.F) {
	for _, output := range []string{"0.5", "Good.\n**Score: 1**\n", "1e-3", "2", "NaN", ""} {
		f.Add(output)
	}
	f.Fuzz(func(t *testing.T, output string) {
		score, err := parseScore(output)
		if again, failed := parseScore(fmt.Sprint(score)); err == nil && (score < 0 || score > 1 || failed != nil || again != score) {
			t.Errorf("%q scores %v, which is kept as %v (%v)", output, score, again, failed)
		}
	})
}
