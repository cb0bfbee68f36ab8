package spec

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"cuelang.org/go/cue/errors"
	"cuelang.org/go/cue/token"
)

func (d Diagnostic) at(pos token.Pos) Diagnostic {
	if pos.IsValid() {
		d.File, d.Line, d.Column = pos.Filename(), pos.Line(), pos.Column()
	}
	return d
}

// fromCUE turns CUE's errors into diagnostics. A failed disjunction, which CUE
// reports once for each alternative, becomes one.
func fromCUE(err error, remedy string) (ds Diagnostics) {
	all := errors.Errors(err)
	var collapsed []Path
	for _, e := range all {
		if format, _ := e.Msg(); strings.Contains(format, "disjunction") {
			at := pathOf(e)
			collapsed = append(collapsed, at)
			ds = append(ds, noAlternative(at, all))
		}
	}
	for _, e := range all {
		at := pathOf(e)
		if slices.ContainsFunc(collapsed, at.within) {
			continue
		}
		format, args := e.Msg()
		d := Diagnostic{Path: at, Message: fmt.Sprintf(format, args...), Remedy: remedy}
		if len(at) > 0 {
			d.Message = at.field() + ": " + d.Message
		}
		positions := errors.Positions(e)
		if len(positions) > 1 && strings.HasPrefix(format, "conflicting") {
			d.Remedy = fmt.Sprintf("it is also set at %s; in CUE a field has one value, so keep one or mark a default with *", positions[0])
		}
		if len(positions) > 0 {
			d = d.at(positions[len(positions)-1])
		}
		ds = append(ds, d)
	}
	return ds
}

// noAlternative describes a value that fits no alternative of a disjunction. The
// position that most of the alternatives' errors share is that of the value.
func noAlternative(at Path, all []errors.Error) Diagnostic {
	d := Diagnostic{
		Path:    at,
		Message: at.field() + " fits none of the alternatives that your own definition allows",
		Remedy:  "change the value or widen the definition",
	}
	mentions, most := map[token.Pos]int{}, 0
	for _, e := range all {
		if !pathOf(e).within(at) {
			continue
		}
		for _, pos := range errors.Positions(e) {
			if mentions[pos]++; mentions[pos] >= most {
				d, most = d.at(pos), mentions[pos]
			}
		}
	}
	return d
}

func pathOf(e errors.Error) Path {
	at := slices.Clone(e.Path())
	for i, step := range at {
		if name, err := strconv.Unquote(step); err == nil {
			at[i] = name
		}
	}
	return at
}
