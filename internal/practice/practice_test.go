package practice

import (
	"maps"
	"testing"

	"corpus/internal/desk"
	"corpus/internal/project"
	"corpus/spec"
)

func TestAPracticeInASubfolderIsReplacedWhereItIs(t *testing.T) {
	t.Parallel()
	p, org := project.Project{Root: t.TempDir()}, spec.Org{Dir: ".agent"}
	for name, title := range map[string]string{"practices/db/notes.md": "Migrate", "practices/notes.md": "Commit"} {
		if err := desk.Of(p, org, "a").File(name, []byte("---\ntitle: "+title+"\n---\nThe old way.\n")); err != nil {
			t.Fatal(err)
		}
	}
	if _, err := Record(p, org, Practice{Seat: "a", Title: "Migrate", Text: "The new way."}); err != nil {
		t.Fatal(err)
	}
	got := map[string]string{}
	for _, practice := range All(p, org) {
		got[practice.File] = practice.Title + ": " + practice.Text
	}
	want := map[string]string{".agent/a/practices/db/notes.md": "Migrate: The new way.", ".agent/a/practices/notes.md": "Commit: The old way."}
	if !maps.Equal(got, want) {
		t.Errorf("the practices are %q", got)
	}
}
