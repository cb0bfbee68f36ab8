package spec

import (
	"fmt"
	"runtime/metrics"
	"slices"
	"time"

	"cuelang.org/go/cue"
	"cuelang.org/go/cue/ast"
	"cuelang.org/go/cue/build"
	"cuelang.org/go/cue/parser"
)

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

// decodeFile evaluates a CUE file that stands alone, decodes it into out and applies its rules.
func decodeFile[T any](ctx *cue.Context, schema *shape, name, text string, out *T, rules func() Diagnostics) Diagnostics {
	file, err := parser.ParseFile(name, text)
	if err != nil {
		return fromCUE(err, "fix the syntax").sorted()
	}
	if problems := foreignImports(file); len(problems) > 0 {
		return problems
	}
	return decode(ctx, schema, []*ast.File{file}, out, rules)
}

// decode evaluates files, decodes what fits the schema into out, and applies its rules.
func decode[T any](ctx *cue.Context, schema *shape, files []*ast.File, out *T, rules func() Diagnostics) Diagnostics {
	root, problems := evaluate(ctx, files)
	if isStruct(root) {
		problems = append(problems, unexplained(conform(root, schema, out), problems)...)
		problems = append(problems, unexplained(rules(), problems)...)
	} else if len(problems) == 0 {
		problems.add(nil, "the declarations are not a struct", fmt.Sprintf("begin with %s: ...", schema.names()[0]))
	}
	locate(root, files, problems)
	return problems.sorted()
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
