package spec

import (
	"slices"

	"cuelang.org/go/cue/ast"
)

// walkFields visits each field with the trail of fields that leads to it, and goes
// into its value if visit reports true.
func walkFields(decls []ast.Decl, trail []*ast.Field, visit func(trail []*ast.Field) bool) {
	for _, decl := range decls {
		ast.Walk(decl, func(node ast.Node) bool {
			field, ok := node.(*ast.Field)
			if !ok {
				return true
			}
			if below := append(slices.Clip(trail), field); visit(below) {
				walkFields([]ast.Decl{&ast.EmbedDecl{Expr: field.Value}}, below, visit)
			}
			return false
		}, nil)
	}
}

// labels returns the names along a trail. One that is computed is "".
func labels(trail []*ast.Field) Path {
	at := make(Path, len(trail))
	for i, field := range trail {
		at[i], _, _ = ast.LabelName(field.Label)
	}
	return at
}

// eachField visits the fields that have a literal name.
func eachField(decls []ast.Decl, visit func(name string, field *ast.Field)) {
	for _, decl := range decls {
		if field, ok := decl.(*ast.Field); ok {
			if name, _, err := ast.LabelName(field.Label); err == nil {
				visit(name, field)
			}
		}
	}
}
