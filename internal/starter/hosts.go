package starter

import (
	"cmp"
	"context"
	"encoding/json"
	"os/exec"

	"corpus/internal/hosts"
	"corpus/spec"
)

// Host is a way to run models that init can declare.
type Host struct {
	Name    string       `json:"-"`
	Plugin  string       `json:"plugin"`
	Options spec.Options `json:"options,omitempty"`
	Env     []string     `json:"env,omitempty"`
	// Declared is the family, where the plugin cannot tell it.
	Declared string `json:"family,omitempty"`

	Family  string `json:"-"`
	Program string `json:"-"`
	// Installed is set if the program is on PATH.
	Installed bool `json:"-"`
}

// Hosts returns the hosts that the bundled plugins offer.
func Hosts(ctx context.Context, catalog hosts.Catalog) (offered []Host) {
	acp := func(name, family string, command ...string) Host {
		argv, _ := json.Marshal(command) // Strings always marshal.
		return Host{Name: name, Plugin: "acp", Program: command[0], Declared: family, Options: spec.Options{"command": argv}}
	}
	for _, host := range []Host{
		{Name: "claude", Plugin: "claude"}, {Name: "codex", Plugin: "codex"},
		acp("gemini", "gemini", "gemini", "--acp"), acp("opencode", "", "opencode", "acp"),
	} {
		binary, err := catalog.Find(ctx, host.Plugin)
		if err != nil {
			continue
		}
		host.Program, host.Family = cmp.Or(host.Program, binary.Description.GetProgram()), cmp.Or(host.Declared, binary.Description.GetFamily())
		_, err = exec.LookPath(host.Program)
		host.Installed = err == nil
		offered = append(offered, host)
	}
	return offered
}
