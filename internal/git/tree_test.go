package git

import (
	"flag"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"testing"

	"pgregory.net/rapid"
)

// contents returns each file's text or link, and whether it can be run.
func contents(t rapid.TB, dir string) map[string]string {
	t.Helper()
	files := map[string]string{}
	err := filepath.WalkDir(dir, func(name string, entry fs.DirEntry, err error) error {
		if name == filepath.Join(dir, ".git") {
			return fs.SkipDir
		}
		if err != nil || entry.IsDir() {
			return err
		}
		text, err := os.Readlink(name)
		if err != nil {
			content, _ := os.ReadFile(name)
			text = string(content)
		}
		info, err := entry.Info()
		files[name[len(dir):]] = (info.Mode() & (fs.ModeType | 0o100)).String() + text
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return files
}

// Whatever is done to a tree, its snapshot holds just that, and filling another tree,
// however that was left, gives the same files.
func TestSnapshotAndFillAgree(t *testing.T) {
	if err := flag.Set("rapid.checks", "15"); err != nil {
		t.Fatal(err)
	}
	repo, must := newRepo(t)
	ctx := t.Context()
	commit := must(repo.Resolve(ctx, "HEAD"))
	maker, proof := Tree{repo, t.TempDir()}, Tree{repo, t.TempDir()}
	must("", proof.Fill(ctx, commit))
	rapid.Check(t, func(t *rapid.T) {
		must("", maker.Fill(ctx, commit))
		disturb(t, maker.Dir())
		disturb(t, proof.Dir())
		tree, _, err := maker.Snapshot(ctx, commit, func(string) bool { return false })
		commit = must(repo.Commit(ctx, must(tree, err), commit, "a", "Next"))
		must("", proof.Fill(ctx, commit))
		if made, filled := contents(t, maker.Dir()), contents(t, proof.Dir()); !maps.Equal(made, filled) {
			t.Fatalf("made %q, filled %q", made, filled)
		}
	})
}

func disturb(t *rapid.T, dir string) {
	root, err := os.OpenRoot(dir)
	if err != nil {
		t.Fatal(err)
	}
	defer root.Close()
	for _, name := range rapid.SliceOfN(rapid.SampledFrom([]string{"a", "a/b", "a/b/c", "d", "d/e f", "-é\n*", ":g"}), 1, 6).Draw(t, "paths") {
		// What a file in the way prevents is as good a case as any.
		_, _ = root.MkdirAll(filepath.Dir(name), 0o755), root.RemoveAll(name)
		switch kind := rapid.IntRange(0, 4).Draw(t, "kind"); kind {
		case 0:
		case 1:
			_ = root.Symlink("d", name)
		default:
			_ = root.WriteFile(name, []byte{byte(kind)}, 0o644|fs.FileMode(kind%2)<<6)
		}
	}
}
