package spec

import (
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"cuelang.org/go/cue/ast"
	"cuelang.org/go/cue/parser"
)

const (
	// MainFile is the one file that needs no package clause.
	MainFile = "roster.cue"
	// MaxFileSize is the size of the largest file that a roster may have or refer to.
	MaxFileSize = 8 << 20

	packageName = "roster"
)

// IsSource reports whether a file of this name at the project's root may hold
// declarations. As in CUE itself, hidden, test and tool files do not.
func IsSource(name string) bool {
	base, ok := strings.CutSuffix(name, ".cue")
	return ok && !strings.HasPrefix(base, ".") && !strings.HasPrefix(base, "_") &&
		!strings.HasSuffix(base, "_test") && !strings.HasSuffix(base, "_tool")
}

// SourceFiles returns the names of the files at the root of fsys that may hold
// declarations, without reading them. Any of them may be a link.
func SourceFiles(fsys fs.FS) (names []string, err error) {
	entries, err := fs.ReadDir(fsys, ".")
	for _, entry := range entries {
		if !entry.IsDir() && IsSource(entry.Name()) {
			names = append(names, entry.Name())
		}
	}
	return names, err
}

// Sources returns those of the [SourceFiles] that hold declarations, or are meant to.
func Sources(fsys fs.FS) []string {
	names, _ := SourceFiles(fsys) // Loading says what is wrong.
	return slices.DeleteFunc(names, func(name string) bool {
		file, problems := parseSource(fsys, name, nil)
		return file == nil && len(problems) == 0
	})
}

// parseSources parses the files of package roster at the root of fsys. A file
// in drafts is taken from there, whether or not it exists.
func parseSources(fsys fs.FS, drafts map[string][]byte) ([]*ast.File, Diagnostics) {
	existing, err := SourceFiles(fsys)
	if err != nil {
		return nil, Diagnostics{{Message: "cannot list the project: " + err.Error()}}
	}
	names := Names(drafts)
	for _, name := range existing {
		names = addSorted(names, name)
	}
	var files []*ast.File
	var problems Diagnostics
	for _, name := range names {
		file, ds := parseSource(fsys, name, drafts[name])
		problems = append(problems, ds...)
		if file != nil {
			files = append(files, file)
		}
	}
	if len(files) == 0 && len(problems) == 0 {
		problems = Diagnostics{{Message: "there is no " + MainFile + " at the root of this repository", Remedy: "run `corpus init`"}}
	}
	return files, problems
}

// parseSource parses one file. It returns no file if that is not part of the roster.
func parseSource(fsys fs.FS, name string, draft []byte) (*ast.File, Diagnostics) {
	text, err := Text(draft)
	if draft == nil {
		text, err = ReadText(fsys, name)
	}
	if err != nil {
		return nil, Diagnostics{{File: name, Message: "cannot read the file: " + err.Error()}}
	}
	file, err := parser.ParseFile(name, text)
	pkg := ""
	if file != nil {
		pkg = file.PackageName()
	}
	misfiled := Diagnostics{{File: name, Line: 1, Column: 1, Remedy: "begin the file with `package roster`"}}
	switch {
	case pkg != "" && pkg != packageName && (name == MainFile || nearest(pkg, []string{packageName}) != "" && declares(file)):
		misfiled[0].Message = fmt.Sprintf("the package is %q", pkg)
		return nil, misfiled
	case pkg != "" && pkg != packageName:
		return nil, nil
	case err != nil:
		return nil, fromCUE(err, "fix the syntax")
	case pkg == "" && name != MainFile && declares(file):
		misfiled[0].Message = "the file has declarations but no package clause"
		return nil, misfiled
	case pkg == "" && name != MainFile:
		return nil, nil
	case pkg == "": // Files see each other's fields only within a named package.
		file.Decls = slices.Insert(file.Decls, 0, ast.Decl(&ast.Package{Name: ast.NewIdent(packageName)}))
	}
	return file, foreignImports(file)
}

// declares reports whether a file sets one of a roster's top-level fields.
func declares(file *ast.File) (found bool) {
	known := newSchema(newContext(), "", rosterDefinition).names()
	eachField(file.Decls, func(name string, _ *ast.Field) { found = found || slices.Contains(known, name) })
	return found
}

// foreignImports refuses imports from outside CUE's standard library, so that
// loading needs no network and reads no file that a seat could write.
func foreignImports(file *ast.File) (problems Diagnostics) {
	for imported := range file.ImportSpecs() {
		if first, _, _ := strings.Cut(imported.Path.Value, "/"); strings.Contains(first, ".") {
			problems = append(problems, Diagnostic{
				Message: "cannot import " + imported.Path.Value + ": only CUE's standard library is available",
				Remedy:  "put the definitions in a file of package roster",
			}.at(imported.Pos()))
		}
	}
	return problems
}
