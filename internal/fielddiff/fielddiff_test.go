package fielddiff

import (
	"strings"
	"testing"

	"corpus/state"
)

func TestEveryChangeIsShown(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ before, after, want string }{
		{`"a"`, `"b"`, `"a" -> "b"`},
		{`"a\nb"`, `"a\nb\u200b"`, `+b\u200b`},
		{`"a\nb"`, `"a\nb\n"`, "last newline"},
	} {
		field := Describe([]state.Change{{Field: "duty", Before: []byte(c.before), After: []byte(c.after)}})[0]
		if got := field.Value + strings.Join(field.Lines, ""); !strings.Contains(got, c.want) {
			t.Errorf("%s to %s reads %q, without %q", c.before, c.after, got, c.want)
		}
	}
}
