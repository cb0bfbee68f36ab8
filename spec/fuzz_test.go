package spec

import (
	"testing"

	"cuelang.org/go/cue/parser"
)

// Whatever parses before a seat is taken out still parses afterwards.
func FuzzTakeOut(f *testing.F) {
	f.Add("seats: {a: reportsTo: \"x\", x: {}}\nlinks: [[\"x\", \"a\"]]\nrooms: r: [\"x\", \"x\"]\n", true)
	f.Add("// About x.\r\nseats: x: {\r\n}\r\n\r\nif true {seats: b: {reportsTo: \"x\"}}", false)
	f.Fuzz(func(t *testing.T, source string, toOperator bool) {
		heir := map[bool]string{true: Operator, false: "h"}[toOperator]
		edited, err := takeOut(MainFile, []byte(source), "x", heir)
		if err != nil {
			return
		}
		if _, err := parser.ParseFile(MainFile, edited); err != nil {
			t.Errorf("%q became %q: %v", source, edited, err)
		}
	})
}
