package spec

import (
	"strconv"
	"sync"

	"cuelang.org/go/cue"
	"cuelang.org/go/cue/ast"
	"cuelang.org/go/cue/token"
)

// locate gives each diagnostic that has no position the position of its path, or
// of as much of the path as the operator wrote.
func locate(root cue.Value, files []*ast.File, ds Diagnostics) {
	members := sync.OnceValue(func() map[[2]string]token.Pos { return memberPositions(files) })
	for i, d := range ds {
		if d.File != "" {
			continue
		}
		d.File, d.Line, d.Column = files[0].Filename, 1, 1
		v := root
		for depth, step := range d.Path {
			selector := cue.Str(step)
			if n, err := strconv.Atoi(step); err == nil && v.IncompleteKind() == cue.ListKind {
				selector = cue.Index(n)
			}
			if v = v.LookupPath(cue.MakePath(selector)); !v.Exists() {
				break
			}
			if d = d.at(v.Pos()); depth == 1 {
				d = d.at(members()[[2]string(d.Path)])
			}
		}
		ds[i] = d
	}
}

// memberPositions says where each seat, host and the like is first written by
// name. CUE's own position for one may be that of a pattern that it matches.
func memberPositions(files []*ast.File) map[[2]string]token.Pos {
	positions := map[[2]string]token.Pos{}
	for _, file := range files {
		eachField(file.Decls, func(collection string, outer *ast.Field) {
			members, ok := outer.Value.(*ast.StructLit)
			if !ok {
				return
			}
			eachField(members.Elts, func(name string, member *ast.Field) {
				if key := [2]string{collection, name}; !positions[key].IsValid() {
					positions[key] = member.Pos()
				}
			})
		})
	}
	return positions
}
