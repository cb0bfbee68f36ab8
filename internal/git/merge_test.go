package git

import (
	"os"
	"path/filepath"
	"testing"
)

func TestAPatchsIdentityCountsWhiteSpaceAndNotPlace(t *testing.T) {
	repo, must := newRepo(t)
	ctx, dir := t.Context(), repo.Root
	tree := func(text string) string {
		must("", os.WriteFile(filepath.Join(dir, "a.py"), []byte(text), 0o600))
		must(Run(ctx, dir, "add", "a.py"))
		return must(Run(ctx, dir, "write-tree"))
	}
	const start = "if ok:\n    pay()\n"
	id := func(base, added string) string { return must(repo.PatchID(ctx, tree(base), tree(base+added))) }
	reviewed := id(start, "    ship()\n")
	if moved := id("import os\n"+start, "    ship()\n"); reviewed == "" || moved != reviewed {
		t.Errorf("the change is %q, and %q a line further down", reviewed, moved)
	}
	for _, added := range []string{"ship()\n", "\tship()\n", "    ship() \n", "    ship()\r\n", "    sh ip()\n"} {
		if id(start, added) == reviewed {
			t.Errorf("%q passes for the reviewed change", added)
		}
	}
}
