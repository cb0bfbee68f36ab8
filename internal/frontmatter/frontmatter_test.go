package frontmatter

import (
	"strings"
	"testing"
)

func FuzzParse(f *testing.F) {
	f.Add("---\nname: a\ndescription: When: now\ntools:\n  - Read\n---\nBody.\n")
	f.Add("---\n---")
	f.Fuzz(func(t *testing.T, text string) {
		d := Parse(text)
		if !strings.HasSuffix(text, d.Body) || len(d.Fields) > 0 && d.Body == text {
			t.Errorf("%q has the body %q and the fields %v", text, d.Body, d.Fields)
		}
	})
}
