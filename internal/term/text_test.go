package term

import (
	"encoding/json"
	"strings"
	"testing"
	"unicode/utf8"
)

func FuzzTextStaysText(f *testing.F) {
	f.Add("plain é\n\t\x1b[2J\r\u009b\x9b\u202e\x7f")
	f.Fuzz(func(t *testing.T, text string) {
		if safe := Safe(text); strings.ContainsFunc(safe, harmful) || !utf8.ValidString(safe) || Safe(safe) != safe {
			t.Errorf("%q became %q", text, safe)
		}
		var back string
		line, err := marshal(text, "")
		if err != nil || strings.ContainsFunc(line, harmful) || json.Unmarshal([]byte(line), &back) != nil || utf8.ValidString(text) && back != text {
			t.Errorf("%q became the JSON %q", text, line)
		}
	})
}
