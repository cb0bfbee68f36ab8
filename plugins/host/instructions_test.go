package host

import (
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

func projectWith(t *testing.T, files map[string]string) *Start {
	t.Helper()
	start := &Start{Project: filepath.Join(t.TempDir(), "project"), Charter: "charter\n"}
	files["../secret.md"], files["docs/empty"] = "secret", ""
	for name, content := range files {
		path := filepath.Join(start.GetProject(), name)
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return start
}

func TestInstructions(t *testing.T) {
	start := projectWith(t, map[string]string{
		"OWN.md":    "\uFEFFown\r\nsee @docs/a.md, @../secret.md @link.md @fifo @docs @nobody `@quoted.md` me@quoted.md\n```\n@quoted.md\n```\n",
		"AGENTS.md": "general", "quoted.md": "unwanted", "docs/a.md": "first @b.md", "docs/b.md": "second @../OWN.md",
	})
	if os.Symlink("../secret.md", filepath.Join(start.GetProject(), "link.md")) != nil || syscall.Mkfifo(filepath.Join(start.GetProject(), "fifo"), 0o600) != nil {
		t.Fatal("cannot make the special files")
	}
	text, err := Instructions(start, "OWN.md")
	if err != nil {
		t.Fatal(err)
	}
	for part, want := range map[string]int{"charter": 1, "\nown\nsee": 1, "first": 1, "second": 1, "general": 0, "unwanted": 0, "\nsecret": 0} {
		if got := strings.Count(text, part); got != want {
			t.Errorf("%q is there %d times, want %d:\n%s", part, got, want, text)
		}
	}
	if text, err := Instructions(start, "OTHER.md"); err != nil || !strings.Contains(text, "general") {
		t.Errorf("without the program's own file: %q, %v", text, err)
	}
}

func TestInstructionsSavedAsUTF16(t *testing.T) {
	text, err := Instructions(projectWith(t, map[string]string{"AGENTS.md": "\xff\xfeG\x00o\x00\r\x00\n\x00"}))
	if err != nil || !strings.HasSuffix(text, "\n\nGo\n\n") {
		t.Errorf("got %q, %v", text, err)
	}
}

func TestInstructionsAreLimited(t *testing.T) {
	half := strings.Repeat("x", maxInstructions/2)
	if _, err := Instructions(projectWith(t, map[string]string{"AGENTS.md": half + " @more.md", "more.md": half})); err == nil {
		t.Error("instructions over the limit were accepted")
	}
}

// An import is a relative path that the text spells out.
func FuzzImports(f *testing.F) {
	f.Add("see @docs/a.md, me@b.md `@c.md` @/etc/passwd\n```\n@d.md\n```")
	f.Fuzz(func(t *testing.T, text string) {
		for _, path := range imports(text) {
			if filepath.IsAbs(path) || !strings.Contains(text, "@"+path) {
				t.Errorf("%q imports %q", text, path)
			}
		}
	})
}
