package state

import (
	"go/ast"
	"go/constant"
	"go/parser"
	"go/token"
	"go/types"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	testserver "corpus/internal/testkit/postgres"
)

// Statements are written and mostly tried on SQLite, which accepts more than PostgreSQL does.
func TestPostgreSQLAcceptsEveryConstantStatement(t *testing.T) {
	t.Parallel()
	s := place(testserver.New(t).Database(t)).open(t)
	names, _ := filepath.Glob("*.go")
	positions := token.NewFileSet()
	var files []*ast.File
	for _, name := range slices.DeleteFunc(names, func(name string) bool { return name == "sqlite.go" || strings.HasSuffix(name, "_test.go") }) {
		file, err := parser.ParseFile(positions, name, nil, 0)
		if err != nil {
			t.Fatal(err)
		}
		files = append(files, file)
	}
	// Constants have their values without the imports, so the errors do not matter.
	info := &types.Info{Types: map[ast.Expr]types.TypeAndValue{}}
	_, _ = (&types.Config{Error: func(error) {}}).Check("state", positions, files, info)
	statement, tried := regexp.MustCompile(`^(SELECT|INSERT|UPDATE|DELETE|WITH) `), 0
	for _, file := range files {
		for node := range ast.Preorder(file) {
			call, ok := node.(*ast.CallExpr)
			for i := 0; ok && i < len(call.Args); i++ {
				value := info.Types[call.Args[i]].Value
				if value == nil || value.Kind() != constant.String || !statement.MatchString(constant.StringVal(value)) || strings.Contains(value.ExactString(), "%d") {
					continue
				}
				tried++
				if _, err := s.db.PrepareContext(t.Context(), constant.StringVal(value)); err != nil { //nolint:sqlclosecheck // The store closes it.
					t.Errorf("%s: %v", positions.Position(call.Pos()), err)
				}
			}
		}
	}
	if tried < 150 {
		t.Errorf("only %d statements were found", tried)
	}
}
