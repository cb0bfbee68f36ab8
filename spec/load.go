package spec

import (
	"io/fs"
	"time"

	"corpus/plugins/hostpb"
)

// The limits past which a roster is refused.
const (
	MaxSeats      = 10_000
	MaxEvalTime   = 10 * time.Second
	MaxEvalMemory = 2 << 30
)

// Plugin is what the rules need to know about a host plugin's binary.
type Plugin struct {
	Description *hostpb.Description
	// Checksum is empty for a bundled plugin.
	Checksum string
}

// Plugins finds the plugin of the given name on this machine.
type Plugins func(name string) (Plugin, error)

// Result is the outcome of loading. The roster counts only if no diagnostic failed.
type Result struct {
	Roster      Roster      `json:"roster"`
	Diagnostics Diagnostics `json:"diagnostics,omitempty"`
}

// Err returns the diagnostics if the roster did not load, and otherwise nil.
func (r Result) Err() error {
	if r.Diagnostics.Failed() {
		return r.Diagnostics
	}
	return nil
}

// Load reads the declarations at the root of fsys.
//
// CUE's evaluation cannot be cancelled. Past a limit Load returns and leaves it
// running, so a process that must live on loads in a child process.
func Load(fsys fs.FS, plugins Plugins) Result { return LoadWith(fsys, plugins, nil) }

// LoadWith is [Load] as if the given files had been written.
func LoadWith(fsys fs.FS, plugins Plugins, drafts map[string][]byte) Result {
	result, refused := limited(MainFile, func() Result { return load(fsys, plugins, drafts) })
	result.Diagnostics = append(result.Diagnostics, refused...)
	return result
}

func load(fsys fs.FS, plugins Plugins, drafts map[string][]byte) Result {
	files, problems := parseSources(fsys, drafts)
	if len(problems) > 0 {
		return Result{Diagnostics: problems.sorted()}
	}
	ctx := newContext()
	var doc document
	problems = decode(ctx, newSchema(ctx, "", rosterDefinition), files, &doc, func() Diagnostics { return doc.resolve(fsys, plugins) })
	return Result{Roster: doc.Roster, Diagnostics: problems}
}
