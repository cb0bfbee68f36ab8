package spec

import (
	_ "embed"
	"fmt"
	"regexp"
	"strings"

	"cuelang.org/go/cue"
	"cuelang.org/go/cue/cuecontext"
)

//go:embed schema.cue
var schemaSource string

const rosterDefinition = "#Roster"

func newContext() *cue.Context { return cuecontext.New() }

// shape is one node of the schema, unfolded as far as a roster needs it.
type shape struct {
	name     string
	value    cue.Value
	kind     cue.Kind
	required bool
	optional bool

	unfolded bool
	fields   []*shape
	element  *shape          // Of a list, or of a struct with free field names.
	fits     map[string]bool // Whether a scalar, as JSON, is allowed.
	pattern  *regexp.Regexp  // If that is all there is to the shape. Free text would defeat fits.
	fallback []byte          // The default, as JSON.
}

// newSchema returns a definition of the roster's schema, or of a further one, which may use it.
func newSchema(ctx *cue.Context, further, definition string) *shape {
	schema := ctx.CompileString(schemaSource+further, cue.Filename("schema.cue"))
	return newShape(schema.LookupPath(cue.ParsePath(definition)))
}

func newShape(v cue.Value) *shape {
	return &shape{value: v, kind: v.IncompleteKind()}
}

func (s *shape) unfold() *shape {
	if s.unfolded {
		return s
	}
	s.unfolded = true
	selector := cue.AnyIndex
	if s.kind == cue.StructKind {
		selector = cue.AnyString
		for it, err := s.value.Fields(cue.Optional(true)); err == nil && it.Next(); {
			field, constraint := newShape(it.Value()), it.Selector().ConstraintType()
			field.name = it.Selector().Unquoted()
			field.required, field.optional = constraint == cue.RequiredConstraint, constraint == cue.OptionalConstraint
			s.fields = append(s.fields, field)
		}
	}
	if len(s.fields) > 0 {
		return s
	}
	if element := s.value.LookupPath(cue.MakePath(selector)); element.Exists() {
		s.element = newShape(element)
	}
	return s
}

// member returns the shape of a struct's field, or nil if it can have no such field.
func (s *shape) member(name string) *shape {
	for _, field := range s.unfold().fields {
		if field.name == name {
			return field
		}
	}
	return s.element
}

func (s *shape) names() []string {
	names := make([]string, len(s.unfold().fields))
	for i, field := range s.fields {
		names[i] = field.name
	}
	return names
}

// allows reports whether the scalar v, whose JSON is text, fits.
func (s *shape) allows(v cue.Value, text []byte) bool {
	if s.fits == nil {
		s.fits = map[string]bool{}
		if op, args := cue.Dereference(s.value).Expr(); op == cue.RegexMatchOp {
			source, _ := args[0].String()
			s.pattern = regexp.MustCompile(source)
		}
	}
	if word, err := v.String(); err == nil && s.pattern != nil {
		return s.pattern.MatchString(word)
	}
	fits, known := s.fits[string(text)]
	if !known {
		fits = v.Kind()&s.kind != 0 && s.value.Unify(v).Validate(cue.Concrete(true)) == nil
		s.fits[string(text)] = fits
	}
	return fits
}

// choices returns the strings of an enumeration, or nil for any other shape.
func (s *shape) choices() (choices []string) {
	op, alternatives := s.value.Eval().Expr()
	if op != cue.OrOp {
		return nil
	}
	for _, alternative := range alternatives {
		choice, err := alternative.String()
		if err != nil {
			return nil
		}
		choices = append(choices, choice)
	}
	return choices
}

// want describes the values that fit, for a remedy.
func (s *shape) want() string {
	for _, v := range []cue.Value{s.value, cue.Dereference(s.value)} {
		attribute := v.Attribute("want")
		if text, err := attribute.String(0); err == nil {
			return "want " + text
		}
	}
	if choices := s.choices(); choices != nil {
		return "choose from " + strings.Join(choices, ", ")
	}
	switch s.kind {
	case cue.StructKind:
		return "want a struct, in { }"
	case cue.ListKind:
		return "want a list, in [ ]"
	case cue.StringKind:
		return "want text in quotes"
	default:
		return fmt.Sprintf("want %s", s.value)
	}
}
