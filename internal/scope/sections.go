package scope

import (
	"go/ast"
	"go/parser"
	"go/token"
	"path"
	"slices"
	"strings"
)

// span is one section of a file, as byte offsets.
type span struct {
	name       string
	start, end int
}

// shared names the part of a Go file that the holder of any section may change: its imports.
const shared = "import"

// sectionKey returns the form in which a section's name is compared.
func sectionKey(file, name string) string {
	if path.Ext(file) == ".go" {
		return strings.NewReplacer("(", "", ")", "", "*", "").Replace(name)
	}
	return strings.Join(strings.Fields(strings.ToLower(name)), "-")
}

func spans(file, text string) []span {
	if path.Ext(file) == ".go" {
		return declarations(text)
	}
	return headings(text)
}

// Shares returns the other sections of a file that have text in common with the named
// one, such as the headings above and below it.
func Shares(file, text, section string) (names []string) {
	all, section := spans(file, text), sectionKey(file, section)
	for _, a := range all {
		for _, b := range all {
			if a.name == section && b.name != section && a.start < b.end && b.start < a.end {
				names = append(names, b.name)
			}
		}
	}
	return names
}

// Confined reports whether two versions of a file differ only within the sections.
func Confined(file, before, after string, sections []string) bool {
	var keys []string
	for _, name := range sections {
		keys = append(keys, sectionKey(file, name))
	}
	if path.Ext(file) == ".go" {
		keys = append(keys, shared)
	}
	return without(file, before, keys) == without(file, after, keys)
}

// without returns the text outside the sections, less the space that sets them apart.
func without(file, text string, keys []string) string {
	const space = " \t\r\n"
	var rest strings.Builder
	at := 0
	for _, s := range spans(file, text) {
		if slices.Contains(keys, s.name) && s.end > at {
			rest.WriteString(text[at:max(at, s.start)])
			at = len(text) - len(strings.TrimLeft(text[s.end:], space))
		}
	}
	return strings.TrimRight(rest.String()+text[at:], space)
}

// declarations returns a Go file's top-level declarations with their comments, in
// order. A method is Type.Name. A file that does not parse has none.
func declarations(text string) (found []span) {
	file, err := parser.ParseFile(token.NewFileSet(), "", text, parser.ParseComments|parser.SkipObjectResolution)
	if err != nil {
		return nil
	}
	add := func(name string, doc *ast.CommentGroup, node ast.Node) {
		start, end := node.Pos(), int(node.End()-file.FileStart)
		if doc != nil {
			start = doc.Pos()
		}
		if rest, _, _ := strings.Cut(text[end:], "\n"); strings.HasPrefix(strings.TrimSpace(rest), "//") {
			end += len(rest)
		}
		found = append(found, span{name, int(start - file.FileStart), end})
	}
	for _, declaration := range file.Decls {
		switch d := declaration.(type) {
		case *ast.FuncDecl:
			add(receiver(d)+d.Name.Name, d.Doc, d)
		case *ast.GenDecl:
			if d.Tok == token.IMPORT {
				add(shared, nil, d)
				continue
			}
			for _, member := range d.Specs {
				names, doc := memberNames(member)
				for _, name := range names {
					if d.Lparen.IsValid() {
						add(name.Name, doc, member)
					} else {
						add(name.Name, d.Doc, d)
					}
				}
			}
		}
	}
	return found
}

func memberNames(member ast.Spec) ([]*ast.Ident, *ast.CommentGroup) {
	switch m := member.(type) {
	case *ast.TypeSpec:
		return []*ast.Ident{m.Name}, m.Doc
	case *ast.ValueSpec:
		return m.Names, m.Doc
	}
	return nil, nil
}

// receiver returns a method's type and a dot, and nothing for a function.
func receiver(f *ast.FuncDecl) string {
	if f.Recv != nil && len(f.Recv.List) > 0 {
		for node := range ast.Preorder(f.Recv.List[0].Type) {
			if name, ok := node.(*ast.Ident); ok {
				return name.Name + "."
			}
		}
	}
	return ""
}

// headings returns a Markdown file's sections, in order. Each runs from a line that
// begins with #, outside fenced code, to the next of its own level or above.
func headings(text string) (found []span) {
	var levels []int
	fence, at := "", len(text)-len(strings.TrimPrefix(text, "\uFEFF"))
	for line := range strings.Lines(text[at:]) {
		bare := strings.TrimSpace(line)
		title := strings.TrimLeft(bare, "#")
		switch level := len(bare) - len(title); {
		case fence != "":
			if strings.HasPrefix(bare, fence) && strings.Trim(bare, fence[:1]) == "" {
				fence = ""
			}
		case strings.HasPrefix(bare, "```"), strings.HasPrefix(bare, "~~~"):
			fence = bare[:len(bare)-len(strings.TrimLeft(bare, bare[:1]))]
		case line[0] == '#' && level <= 6 && (title == "" || title[0] == ' ' || title[0] == '\t'):
			for i := range found {
				if levels[i] >= level {
					found[i].end = min(found[i].end, at)
				}
			}
			if open := strings.TrimRight(title, "#"); strings.HasSuffix(open, " ") {
				title = open
			}
			found, levels = append(found, span{sectionKey("", title), at, len(text)}), append(levels, level)
		}
		at += len(line)
	}
	return found
}
