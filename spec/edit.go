package spec

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io/fs"
	"slices"

	"cuelang.org/go/cue/ast"
	"cuelang.org/go/cue/format"
	"cuelang.org/go/cue/token"
	cuejson "cuelang.org/go/encoding/json"
)

// Edit is a change that corpus makes to the operator's own files: it takes one seat
// out, or adds one.
type Edit struct {
	Seat string `json:"seat"`
	// Heir takes the place of a seat that is taken out, wherever that is named.
	Heir string `json:"heir,omitempty"`
	Add  *Draft `json:"add,omitempty"`
}

// Draft is a seat as corpus writes it: only what was asked for.
type Draft struct {
	Role      Role      `json:"role,omitempty"`
	Host      string    `json:"host"`
	Duty      string    `json:"duty"`
	Reason    string    `json:"reason"`
	ReportsTo string    `json:"reportsTo,omitempty"`
	Residency Residency `json:"residency,omitempty"`
	Every     string    `json:"every,omitempty"`
	Model     string    `json:"model,omitempty"`
	Charter   string    `json:"charter,omitempty"`
	Owns      []string  `json:"owns,omitempty"`
	Options   Options   `json:"options,omitempty"`

	MCP map[string]Server `json:"mcp,omitempty"`
}

// Declare returns the CUE that sets the field at a path to a value, which goes through
// JSON so that no text in it can become CUE.
func Declare[T any](value T, at ...string) (string, error) {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		return "", err
	}
	expr, err := cuejson.Extract("", bytes.ReplaceAll(text.Bytes(), []byte("\uFEFF"), []byte(`\ufeff`)))
	if err != nil {
		return "", err
	}
	if members, ok := expr.(*ast.StructLit); ok {
		for _, member := range members.Elts {
			ast.SetRelPos(member, token.Newline)
		}
		members.Rbrace = token.Newline.Pos()
	}
	var field *ast.Field
	for _, label := range slices.Backward(at) {
		field = &ast.Field{Label: ast.NewString(label), Value: expr}
		expr = &ast.StructLit{Elts: []ast.Decl{field}}
	}
	source, err := format.Node(&ast.File{Decls: []ast.Decl{field}}, format.Simplify())
	return string(source), err
}

// Rewritten is what an edit would do.
type Rewritten struct {
	Files []FileEdit `json:"files"`
	// Result is the declarations as they would then load.
	Result Result `json:"result"`
}

// FileEdit is one file's bytes before and after.
type FileEdit struct {
	Name   string `json:"name"`
	Before []byte `json:"before"`
	After  []byte `json:"after"`
}

// Rewrite works out an edit and evaluates its result. It changes no file. The same
// callers as for [Load] must use a child process.
func Rewrite(fsys fs.FS, plugins Plugins, edit Edit) Rewritten {
	var rewritten Rewritten
	changed := map[string][]byte{}
	names := Sources(fsys)
	home := max(0, slices.Index(names, MainFile))
	for i, name := range names {
		before, err := fs.ReadFile(fsys, name)
		after := before
		switch {
		case err != nil:
		case edit.Add == nil:
			after, err = asSaved(before, func(text []byte) ([]byte, error) { return takeOut(name, text, edit.Seat, edit.Heir) })
		case i == home:
			after, err = asSaved(before, func(text []byte) ([]byte, error) { return appendSeat(text, edit.Seat, *edit.Add) })
		}
		if err != nil {
			return Rewritten{Result: Result{Diagnostics: Diagnostics{{File: name, Message: fmt.Sprint("cannot edit the file: ", err)}}}}
		}
		if !bytes.Equal(before, after) {
			rewritten.Files, changed[name] = append(rewritten.Files, FileEdit{name, before, after}), after
		}
	}
	rewritten.Result = LoadWith(fsys, plugins, changed)
	return rewritten
}

func appendSeat(source []byte, name string, draft Draft) ([]byte, error) {
	seat, err := Declare(draft, "seats", name)
	addition := []byte("\n" + seat)
	if !bytes.HasSuffix(source, []byte("\n")) {
		addition = append([]byte("\n"), addition...)
	}
	if bytes.Contains(source, []byte("\r\n")) {
		addition = bytes.ReplaceAll(addition, []byte("\n"), []byte("\r\n"))
	}
	return slices.Concat(source, addition), err
}

// Written returns the seats that the files declare by name, rather than generate.
func Written(fsys fs.FS) map[string]bool {
	written := map[string]bool{}
	files, _ := parseSources(fsys, nil) // A roster that does not load has no plan.
	for _, file := range files {
		walkFields(file.Decls, nil, func(trail []*ast.Field) bool {
			if at := labels(trail); len(at) == 2 && at[0] == "seats" {
				written[at[1]] = true
			}
			return len(trail) < 2
		})
	}
	return written
}
