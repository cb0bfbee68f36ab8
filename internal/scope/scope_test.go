package scope

import (
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"corpus/spec"
)

func parse(t rapid.TB, entries ...string) Scope {
	t.Helper()
	scope, err := spec.ParseScope(entries)
	if err != nil {
		t.Fatal(err)
	}
	return scope
}

func TestOverlap(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		a, b string
		want bool
	}{
		{"src", "src/a.go", true}, {"src", "src2/a.go", false}, {".", "a.md#Top", true}, {"A.txt", "a.txt", true},
		{"**/*.go", "README.md", false}, {"**/*.go", "docs", true}, {"src/*.go", "src/*.md", false}, {"src/a*", "src/*b", true},
		{"a.go#F", "a.go#G", false}, {"a.go#F", "a.go", true}, {"a.go#(*T).F", "a.go#T.F", true}, {"a.go#F", "*.go", true},
		{"a.md#Get started", "a.md#get-started", true}, {"app/[id]/page.tsx", "app/[id]", true}, {"conf.d/", "conf.d/x", true},
	} {
		if _, got := parse(t, c.a).Overlap(parse(t, c.b)); got != c.want {
			t.Errorf("%s and %s overlap: %t", c.a, c.b, got)
		}
	}
}

func TestScopesThatCoverOneFileOverlap(t *testing.T) {
	t.Parallel()
	names := []string{"a", "b", "a.go", "ab.go", "B.md", "[a]"}
	paths := func(parts []string) *rapid.Generator[string] {
		return rapid.Map(rapid.SliceOfN(rapid.SampledFrom(parts), 1, 3), func(p []string) string { return strings.Join(p, "/") })
	}
	patterns := paths(slices.Concat(names, []string{"*", "**", "*.go", "a*", "{a,b}", "?", "[^a].md"}))
	rapid.Check(t, func(t *rapid.T) {
		a, b := parse(t, patterns.Draw(t, "a")), parse(t, patterns.Draw(t, "b"))
		_, overlap := a.Overlap(b)
		if _, back := b.Overlap(a); back != overlap {
			t.Fatal("overlap is not symmetric")
		}
		for _, file := range rapid.SliceOfN(paths(names), 30, 30).Draw(t, "files") {
			if a.Covers(file) && b.Covers(file) && !overlap {
				t.Fatalf("both cover %s", file)
			}
		}
	})
}

func TestSections(t *testing.T) {
	t.Parallel()
	const code = "package p\n\n// F is.\nfunc F() { one() }\n\nfunc (t *T[K]) F() { two() }\n\nconst (\n\tA = 1 // First.\n\tB = 2\n)\n"
	const page = "\uFEFF# Top\r\n\r\nintro\r\n\r\n## Use\r\n\r\n```sh\r\n# not one\r\n```\r\n\r\n### C#\r\n\r\ndeep\r\n\r\n## End ##\r\n\r\nlast\r\n"
	for _, c := range []struct {
		file, text, section, old, new string
		want                          bool
	}{
		{"a.go", code, "F", "one", "uno", true}, {"a.go", code, "F", "F is", "F was", true}, {"a.go", code, "F", "two", "dos", false},
		{"a.go", code, "T.F", "two", "dos", true}, {"a.go", code, "A", "First", "One", true}, {"a.go", code, "A", "= 2", "= 3", false},
		{"a.go", code, "G", "const (", "func G() {}\n\nconst (", true}, {"a.go", code, "F", "const (", "func init() {}\n\nconst (", false},
		{"a.go", code, "F", "p\n", "p\n\nimport \"os\"\n", true}, {"a.go", code, "F", "one() }", "one()", false},
		{"a.md", page, "Use", "deep", "deeper", true}, {"a.md", page, "Use", "last", "more", false}, {"a.md", page, "c#", "deep", "x", true},
		{"a.md", page, "not one", "```\r\n\r\n###", "x\r\n```\r\n\r\n###", false}, {"a.md", page, "End", "last", "x", true}, {"a.md", page, "Top", "intro", "x", true},
	} {
		if got := Confined(c.file, c.text, strings.Replace(c.text, c.old, c.new, 1), []string{c.section}); got != c.want {
			t.Errorf("%q to %q is within %s#%s: %t", c.old, c.new, c.file, c.section, got)
		}
	}
	if got := Shares("a.md", page, "Use"); !slices.Equal(got, []string{"top", "c#"}) {
		t.Errorf("Use shares text with %q", got)
	}
}
