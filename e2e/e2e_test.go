// Package e2e tests corpus through its built binaries, on real git, SQLite and processes.
package e2e

import (
	"testing"

	"corpus/internal/testkit"
)

func TestMain(m *testing.M) { testkit.Main(m) }

func TestScripts(t *testing.T) {
	t.Parallel()
	testkit.Scripts(t, "testdata")
}
