package spec

import (
	"bytes"
	"slices"
	"strconv"

	"cuelang.org/go/cue/ast"
	"cuelang.org/go/cue/literal"
	"cuelang.org/go/cue/parser"
)

// splice replaces source[from:to].
type splice struct {
	from, to int
	with     string
}

// remover takes a seat out of one file by cutting its bytes, so that all else stays
// exactly as it was written.
type remover struct {
	source     []byte
	seat, heir string
	splices    []splice
}

func takeOut(name string, source []byte, seat, heir string) ([]byte, error) {
	file, err := parser.ParseFile(name, source)
	if err != nil {
		return nil, err
	}
	r := remover{source: source, seat: seat, heir: heir}
	walkFields(file.Decls, nil, r.visit)
	var edited []byte
	done := 0
	for _, s := range r.splices {
		edited = append(append(edited, source[done:max(done, s.from)]...), s.with...)
		done = max(done, s.to)
	}
	return append(edited, source[done:]...), nil
}

func (r *remover) visit(trail []*ast.Field) bool {
	at, field := labels(trail), trail[len(trail)-1]
	label := at[len(at)-1]
	list, isList := field.Value.(*ast.ListLit)
	switch {
	case slices.Equal(at, Path{"seats", r.seat}):
		if inShorthand(trail) {
			field = trail[0]
		}
		r.cut(field)
	case r.names(field.Value) && label == "reportsTo" && r.heir == Operator:
		if inShorthand(trail) {
			r.replace(field, "{}")
		} else {
			r.cut(field)
		}
	case r.names(field.Value) && slices.Contains([]string{"reportsTo", "seat", "hands", "eyes"}, label):
		r.replace(field.Value, strconv.Quote(r.heir))
	case isList && at[0] == "links":
		r.relink(list)
	case isList && (at[0] == "rooms" || slices.Equal(at, Path{"org", "landing", "seats"})):
		for _, member := range list.Elts {
			if r.names(member) {
				r.cut(member)
			}
		}
	default:
		return true
	}
	return false
}

// inShorthand reports whether the trail's last field is written as in a: b: value.
func inShorthand(trail []*ast.Field) bool {
	if len(trail) < 2 {
		return false
	}
	parent, ok := trail[len(trail)-2].Value.(*ast.StructLit)
	return ok && !parent.Lbrace.IsValid()
}

func isString(expr ast.Expr, want string) bool {
	text, ok := expr.(*ast.BasicLit)
	if !ok {
		return false
	}
	got, err := literal.Unquote(text.Value)
	return err == nil && got == want
}

func (r *remover) names(expr ast.Expr) bool { return isString(expr, r.seat) }

func (r *remover) relink(links *ast.ListLit) {
	for _, link := range links.Elts {
		pair, ok := link.(*ast.ListLit)
		if !ok {
			continue
		}
		switch i := slices.IndexFunc(pair.Elts, r.names); {
		case i < 0:
		case r.heir == Operator || slices.ContainsFunc(pair.Elts, func(e ast.Expr) bool { return isString(e, r.heir) }):
			r.cut(pair)
		default:
			r.replace(pair.Elts[i], strconv.Quote(r.heir))
		}
	}
}

func (r *remover) replace(node ast.Node, with string) {
	r.splices = append(r.splices, splice{node.Pos().Offset(), node.End().Offset(), with})
}

// cut removes a field or an element with its comma, and its lines if nothing else is on them.
func (r *remover) cut(node ast.Node) {
	from, to := node.Pos().Offset(), node.End().Offset()
	after, hadComma := bytes.CutPrefix(bytes.TrimLeft(r.source[to:], " \t\r"), []byte(","))
	if !hadComma {
		after = r.source[to:]
	}
	after = bytes.TrimLeft(after, " \t")
	before := bytes.TrimRight(r.source[:from], " \t")
	below, endsLine := cutLineEnd(after)
	switch startsLine := len(before) == 0 || bytes.HasSuffix(before, []byte("\n")); {
	case startsLine && (endsLine || len(after) == 0):
		// Of the blank lines above and below, one is enough, and at the file's end none.
		if above := bytes.TrimRight(before[:max(0, len(before)-1)], "\r"); bytes.HasSuffix(above, []byte("\n")) {
			if below, _ = cutLineEnd(below); len(below) == 0 {
				before = above
			}
		}
		from, to = len(before), len(r.source)-len(below)
	case hadComma || startsLine:
		to = len(r.source) - len(after)
	default: // It is the last of several on a line, so the comma before it goes.
		from = len(bytes.TrimSuffix(before, []byte(",")))
	}
	r.splices = append(r.splices, splice{from: from, to: to})
}

func cutLineEnd(text []byte) ([]byte, bool) {
	if rest, ok := bytes.CutPrefix(text, []byte("\r\n")); ok {
		return rest, true
	}
	return bytes.CutPrefix(text, []byte("\n"))
}
