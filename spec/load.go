package spec

import (
	"fmt"
	"io/fs"
	"runtime/metrics"
	"slices"
	"time"

	"cuelang.org/go/cue"
	"cuelang.org/go/cue/ast"
	"cuelang.org/go/cue/build"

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

// limited returns what an evaluation does, unless that passes a limit first.
func limited[T any](file string, evaluation func() T) (T, Diagnostics) {
	done := make(chan T, 1)
	go func() { done <- evaluation() }()

	refuse := func(limit string) (none T, _ Diagnostics) {
		return none, Diagnostics{{
			File:    file,
			Message: "evaluating the declarations exceeds the limit of " + limit,
			Remedy:  "look for a comprehension or a recursion that makes too much",
		}}
	}
	heap := []metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}}
	deadline, tick := time.After(MaxEvalTime), time.Tick(50*time.Millisecond)
	for {
		select {
		case result := <-done:
			return result, nil
		case <-deadline:
			return refuse(MaxEvalTime.String())
		case <-tick:
			if metrics.Read(heap); heap[0].Value.Uint64() > MaxEvalMemory {
				return refuse(fmt.Sprintf("%d GiB of memory", MaxEvalMemory>>30))
			}
		}
	}
}

func load(fsys fs.FS, plugins Plugins, drafts map[string][]byte) Result {
	files, problems := parseSources(fsys, drafts)
	if len(problems) > 0 {
		return Result{Diagnostics: problems.sorted()}
	}
	ctx := newContext()
	root, problems := evaluate(ctx, files)
	var roster Roster
	if isStruct(root) {
		var doc document
		problems = append(problems, unexplained(conform(root, newSchema(ctx, rosterDefinition), &doc), problems)...)
		problems = append(problems, unexplained(doc.resolve(fsys, plugins), problems)...)
		roster = doc.Roster
	} else if len(problems) == 0 {
		problems.add(nil, "the declarations are not a struct", "begin with org: name: \"...\"")
	}
	locate(root, files, problems)
	return Result{Roster: roster, Diagnostics: problems.sorted()}
}

func isStruct(v cue.Value) bool {
	if !v.Exists() {
		return false
	}
	_, err := v.Fields()
	return err == nil
}

// evaluate unifies the files. The value does not exist if it is not worth checking.
func evaluate(ctx *cue.Context, files []*ast.File) (cue.Value, Diagnostics) {
	instance := build.NewContext().NewInstance("", nil)
	for _, file := range files {
		if err := instance.AddSyntax(file); err != nil {
			return cue.Value{}, fromCUE(err, "")
		}
	}
	root := ctx.BuildInstance(instance)
	seats := 0
	if declared := root.LookupPath(cue.MakePath(cue.Str("seats"))); declared.Exists() {
		for it, err := declared.Fields(); err == nil && it.Next(); {
			seats++
		}
	}
	if seats > MaxSeats {
		return cue.Value{}, Diagnostics{{
			Message: fmt.Sprintf("%d seats are declared, and the limit is %d", seats, MaxSeats),
			Remedy:  "declare fewer",
		}}
	}
	return root, fromCUE(root.Validate(), "correct the expression")
}

// unexplained drops the findings that only follow from a value already reported.
func unexplained(found, reported Diagnostics) Diagnostics {
	if len(reported) == 0 {
		return found
	}
	known := map[string]bool{}
	for _, d := range reported {
		known[fmt.Sprintf("%q", d.Path)] = true
	}
	return slices.DeleteFunc(found, func(d Diagnostic) bool {
		for n := range d.Path {
			if known[fmt.Sprintf("%q", d.Path[:n+1])] {
				return true
			}
		}
		return d.Warning
	})
}
