// Package hosttest runs the conformance suite for host plugins as a Go test. It is the
// suite of `corpus host check`.
//
//	func TestConformance(t *testing.T) { hosttest.Run(t, hosttest.Config{}) }
package hosttest

import (
	"cmp"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"corpus/internal/conformance"
	"corpus/internal/hosts"
	"corpus/internal/project"
	"corpus/spec"
)

// Config says what to check. Its zero value checks the main package in the test's folder.
type Config struct {
	// Package is the plugin's main package.
	Package string
	// Options is a JSON object. A required option that it lacks is given its example.
	Options string
	Model   string
	// Env names the variables to pass on, as a roster's env does.
	Env []string
	// Live runs the checks in which a model takes turns. Point it at a scripted API, or pay.
	Live bool
	// Unconfined is for a system on which confinement does not hold.
	Unconfined bool
}

// Run builds the plugin and makes each check a subtest. The plugin has a throwaway home.
// Run sets variables, so its test cannot be parallel.
func Run(t *testing.T, config Config) {
	t.Helper()
	const name = "tested"
	bin, root, home := t.TempDir(), t.TempDir(), t.TempDir()
	build := exec.CommandContext(t.Context(), "go", "build", "-o", filepath.Join(bin, hosts.Prefix+name), cmp.Or(config.Package, "."))
	if output, err := build.CombinedOutput(); err != nil {
		t.Fatalf("build the plugin: %v\n%s", err, output)
	}
	t.Setenv("PATH", bin+string(filepath.ListSeparator)+os.Getenv("PATH"))
	t.Setenv("HOME", home)
	t.Setenv("XDG_CONFIG_HOME", filepath.Join(home, ".config"))

	var options spec.Options
	if err := json.Unmarshal([]byte(cmp.Or(config.Options, "{}")), &options); err != nil {
		t.Fatalf("read the options: %v", err)
	}
	git := filepath.Join(root, ".git")
	p := project.Project{Checkout: root, Root: root, GitDir: git, CommonDir: git}
	binary, err := hosts.Catalog{Project: p}.Find(t.Context(), name)
	if err != nil {
		t.Fatal(err)
	}
	trial := conformance.Alone(p, name, binary, options)
	trial.Host.Env, trial.Seat.Model = config.Env, config.Model
	if config.Unconfined {
		trial.Seat.Sandbox = "off"
	}
	for _, check := range conformance.Checks(trial, config.Live) {
		t.Run(check.Name, func(t *testing.T) {
			if check.Skip != "" {
				t.Skip(check.Skip)
			}
			if err := check.Run(t.Context()); err != nil {
				t.Errorf("%s: %v", check.Rule, err)
			}
		})
	}
}
