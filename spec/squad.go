package spec

import (
	_ "embed"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"runtime"
	"sync"

	"cuelang.org/go/cue"
	"cuelang.org/go/cue/ast"
	"cuelang.org/go/cue/format"
)

// ManifestFile is the file of a squad that describes it.
const ManifestFile = "squad.cue"

//go:embed squad.cue
var squadSchemaSource string

// Squad is a package of agent prompts and skills, at one revision.
type Squad struct {
	Digest string `json:"digest"`
	// Manifest is set for a squad as declared. That of an installed one is kept with its files.
	Manifest Manifest `json:"manifest,omitzero"`
}

// Manifest is what a squad.cue says. Its paths are relative to the squad's folder.
type Manifest struct {
	Name        string `json:"name"`
	Description string `json:"description,omitempty"`
	// Selector is the file that says when to use the squad, and Lead the prompt of the seat that does.
	Selector  string              `json:"selector,omitempty"`
	Lead      string              `json:"lead,omitempty"`
	Agents    map[string]Agent    `json:"agents"`
	Workflows map[string]Workflow `json:"workflows,omitempty"`
}

// Agent is one member of a squad.
type Agent struct {
	Description string `json:"description,omitempty"`
	Prompt      string `json:"prompt"`
	// Role is the base role that the agent is a kind of.
	Role   string   `json:"role,omitempty"`
	Tools  []string `json:"tools"`
	Skills []string `json:"skills,omitempty"`
	// Refs name what the agent relies on outside the squad.
	Refs []string `json:"refs,omitempty"`
}

// Workflow orders a squad's agents.
type Workflow struct {
	Description string          `json:"description,omitempty"`
	Steps       map[string]Step `json:"steps"`
}

// Step is one agent's part in a workflow.
type Step struct {
	Agent       string   `json:"agent"`
	Description string   `json:"description,omitempty"`
	After       []string `json:"after,omitempty"`
}

// SquadDir returns a squad's source folder, relative to the project's root.
func SquadDir(name string) string { return path.Join(SquadsDir, name) }

// SquadResult is the outcome of loading one squad. The manifest counts only if there is no diagnostic.
type SquadResult struct {
	Manifest    Manifest    `json:"manifest"`
	Diagnostics Diagnostics `json:"diagnostics,omitempty"`
}

// LoadSquad checks that a tree is a valid squad of the given name. See [Load] for who
// must not call it.
func LoadSquad(name string, tree Tree) SquadResult {
	if err := tree.Check(); err != nil {
		return SquadResult{Diagnostics: Diagnostics{{File: SquadDir(name), Message: err.Error()}}}
	}
	result, refused := limited(path.Join(SquadDir(name), ManifestFile), func() SquadResult { return newManifestLoader().load(name, tree) })
	result.Diagnostics = append(result.Diagnostics, refused...)
	return result
}

// resolveSquads reads each declared squad's folder, several at a time.
func (d *document) resolveSquads(fsys fs.FS, problems *Diagnostics) {
	const perWorker = 8 // Fewer are not worth compiling the schema again.
	names := Names(d.Squads)
	workers := min(runtime.GOMAXPROCS(0), (len(names)+perWorker-1)/perWorker)
	var mu sync.Mutex
	var reading sync.WaitGroup
	for worker := range workers {
		reading.Go(func() {
			loader := newManifestLoader()
			for i := worker; i < len(names); i += workers {
				squad, found := loader.read(fsys, names[i])
				mu.Lock()
				d.Squads[names[i]], *problems = squad, append(*problems, found...)
				mu.Unlock()
			}
		})
	}
	reading.Wait()
}

// manifestLoader evaluates any number of manifests, one at a time.
type manifestLoader struct {
	ctx    *cue.Context
	schema *shape
}

func newManifestLoader() manifestLoader {
	ctx := newContext()
	return manifestLoader{ctx, newSchema(ctx, squadSchemaSource, "#Manifest")}
}

func (l manifestLoader) read(fsys fs.FS, name string) (squad Squad, problems Diagnostics) {
	if !ValidName(name) {
		return squad, nil // The rules report it.
	}
	tree, err := ReadTree(fsys, SquadDir(name))
	switch at := (Path{"squads", name}); {
	case errors.Is(err, fs.ErrNotExist):
		problems.add(at, "there is no folder "+SquadDir(name), "make it, or bring one in with `corpus squad import`")
	case err != nil:
		problems.add(at, err.Error(), "")
	default:
		result := l.load(name, tree)
		return Squad{Digest: tree.Digest(), Manifest: result.Manifest}, result.Diagnostics
	}
	return squad, problems
}

func (l manifestLoader) load(name string, tree Tree) (result SquadResult) {
	file := path.Join(SquadDir(name), ManifestFile)
	text, isText := tree[ManifestFile].Text()
	if _, found := tree[ManifestFile]; !found || !isText {
		result.Diagnostics = Diagnostics{{File: file, Message: "the file is missing or is not text", Remedy: "write the squad's name and agents in it"}}
		return result
	}
	result.Diagnostics = decodeFile(l.ctx, l.schema, file, text, &result.Manifest, func() Diagnostics { return result.Manifest.resolve(name, tree) })
	return result
}

// Format returns the manifest as the text of a squad.cue.
func (m Manifest) Format() ([]byte, error) {
	value := newContext().Encode(m)
	fields, isStruct := value.Syntax().(*ast.StructLit)
	if !isStruct {
		return nil, fmt.Errorf("write %s: %w", ManifestFile, value.Err())
	}
	return format.Node(&ast.File{Decls: fields.Elts}, format.Simplify())
}
