package host

import (
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"corpus/plugins/hostpb"
)

// Command returns a command that runs in the run's folder with the plugin's variables.
// A relative path to the program is the project's, like every other path in a roster.
func Command(start *Start, argv ...string) (*exec.Cmd, error) {
	program := argv[0]
	if strings.Contains(program, "/") && !filepath.IsAbs(program) {
		program = filepath.Join(start.GetProject(), program)
	}
	if _, err := exec.LookPath(program); err != nil {
		return nil, hostpb.Failf(hostpb.Failure_PROGRAM_MISSING, "%v: install it, or give its path in options.command", err)
	}
	cmd := exec.Command(program, argv[1:]...) //nolint:noctx // Process.Stop ends it.
	cmd.Dir, cmd.Env = start.GetDir(), os.Environ()
	return cmd, nil
}

// Withhold has the run's MCP servers started with the keys empty, unless the roster gives
// a server one of its own. They would inherit them from the program.
func Withhold(start *Start, keys []string) {
	for _, server := range start.GetMcp() {
		env := map[string]string{}
		for _, key := range keys {
			env[key] = ""
		}
		maps.Copy(env, server.GetEnv())
		server.Env = env
	}
}

// Launcher holds the options that every host of a model takes. Embed it in the host's own.
type Launcher struct {
	Command  []string `json:"command"`
	AnyModel bool     `json:"anyModel"`
}

// LauncherOptions describes the fields of a [Launcher].
func LauncherOptions() []*Option {
	return []*Option{
		{Name: "command", Type: hostpb.Option_STRINGS, Help: "the program, and any arguments to put first"},
		{Name: "anyModel", Type: hostpb.Option_BOOL, Help: "whether to accept a model that the program does not list"},
	}
}

// Argv returns options.command, or else the usual program, followed by args.
func (l Launcher) Argv(usual string, args ...string) []string {
	if len(l.Command) == 0 {
		return append([]string{usual}, args...)
	}
	return slices.Concat(l.Command, args)
}

// Model is an entry in a program's list of models.
type Model struct {
	// Names holds its name, then any others that select it.
	Names   []string
	Efforts []string
	Default bool
}

// ModelNames returns each model's first name.
func ModelNames(models []Model) (names []string) {
	for _, model := range models {
		names = append(names, model.Names[0])
	}
	return names
}

// CheckModel refuses a run whose model or effort is not in the program's list. An empty list allows all.
func (l Launcher) CheckModel(start *Start, models []Model) error {
	name, effort := start.GetModel(), start.GetEffort()
	i := slices.IndexFunc(models, func(m Model) bool { return slices.Contains(m.Names, name) || name == "" && m.Default })
	switch {
	case i < 0 && name != "" && len(models) > 0 && !l.AnyModel:
		return fmt.Errorf("the program does not list the model %q: choose from %s, or set options.anyModel", name, strings.Join(ModelNames(models), ", "))
	case i < 0 || effort == "":
		return nil
	}
	return models[i].CheckEffort(effort)
}

// CheckEffort refuses an effort that the model does not have.
func (m Model) CheckEffort(effort string) error {
	switch {
	case slices.Contains(m.Efforts, effort):
		return nil
	case len(m.Efforts) == 0:
		return fmt.Errorf("the model %s takes no effort: remove the seat's", m.Names[0])
	}
	return fmt.Errorf("the model %s has no effort %q: choose from %s", m.Names[0], effort, strings.Join(m.Efforts, ", "))
}
