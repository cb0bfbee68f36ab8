package scope

import "testing"

// A file that has not changed has not left any section, however odd its text.
func FuzzSections(f *testing.F) {
	f.Add("package p\n\n// A is.\nfunc A() {}\nvar (B, C = 1, 2)\n", "A")
	f.Add("# One\n```\n# not\n```\n## Two\n", "Two")
	f.Fuzz(func(t *testing.T, text, section string) {
		Shares("a.go", text, section)
		Shares("a.md", text, section)
		if !Confined("a.md", text, text, []string{section}) {
			t.Errorf("%q differs from itself outside %q", text, section)
		}
	})
}
