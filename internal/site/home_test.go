package site

import (
	"encoding/json"
	"os"
	"testing"

	"corpus/internal/project"
)

func TestAFolderFromAnotherComputerIsACopyEvenAtTheSamePath(t *testing.T) {
	for name, c := range map[string]struct {
		was  func(*home)
		copy bool
	}{
		"copied from another computer": {func(h *home) { h.Host, h.Inode = "other", h.Inode+1 }, true},
		"the computer was renamed":     {func(h *home) { h.Host = "other" }, false},
		"the disk numbers afresh":      {func(h *home) { h.Inode++ }, false},
	} {
		p := project.Project{CommonDir: t.TempDir()}
		if err := os.Mkdir(p.State(), 0o700); err != nil {
			t.Fatal(err)
		}
		_, was := look(p)
		was.ID = "id"
		c.was(&was)
		text, _ := json.Marshal(was)
		if err := write(p.State(homeFile), text); err != nil {
			t.Fatal(err)
		}
		disowned := false
		err := Rehome(p, func(Original) error { disowned = true; return nil })
		if err != nil || disowned != c.copy || !AtHome(p) {
			t.Errorf("%s: disowned is %v, at home is %v, error %v", name, disowned, AtHome(p), err)
		}
	}
}
