package git

import (
	"os"
	"strings"
	"testing"

	"corpus/internal/project"
)

// newRepo returns a repository with one commit on main, and a function that fails the test on an error.
func newRepo(t *testing.T) (Repo, func(output string, err error) string) {
	t.Helper()
	t.Setenv("GIT_CONFIG_GLOBAL", os.DevNull)
	for _, variable := range append(Identity("AUTHOR", "a"), Identity("COMMITTER", "a")...) {
		name, value, _ := strings.Cut(variable, "=")
		t.Setenv(name, value)
	}
	must := func(output string, err error) string {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return output
	}
	dir := t.TempDir()
	must(Run(t.Context(), dir, "init", "--quiet", "--initial-branch=main"))
	must(Run(t.Context(), dir, "commit", "--allow-empty", "-m", "Start"))
	p, err := project.Find(dir)
	must("", err)
	return Repo{p}, must
}
