package spec

import (
	"encoding/json"
	"fmt"
	"slices"
	"strconv"

	"cuelang.org/go/cue"
)

// maxShown is the most of a wrong value that a diagnostic repeats.
const maxShown = 60

// conformer checks a value against the schema and writes it as JSON, with the
// schema's defaults filled in and null for whatever does not fit. Walking the two
// side by side, rather than unifying them, finds every mistake in one go, says
// each in plain words and takes a fraction of the time.
type conformer struct {
	json     []byte
	problems Diagnostics
}

// conform decodes as much of v as fits the schema into out, and reports the rest.
func conform[T any](v cue.Value, schema *shape, out *T) Diagnostics {
	var c conformer
	c.value(v, schema, make(Path, 0, 8))
	if err := json.Unmarshal(c.json, out); err != nil {
		c.problems.add(nil, "a value is out of range: "+err.Error(), "use a smaller one")
	}
	return c.problems
}

func (c *conformer) value(v cue.Value, s *shape, at Path) {
	v, _ = v.Default()
	start := len(c.json)
	switch {
	case s.kind == cue.StructKind && c.object(v, s, at):
	case s.kind == cue.ListKind && c.list(v, s, at):
	default:
		c.scalar(v, s, at)
	}
	if len(c.json) == start {
		c.json = append(c.json, "null"...)
	}
}

// object reports false if v is not a struct.
func (c *conformer) object(v cue.Value, s *shape, at Path) bool {
	it, err := v.Fields()
	if kind := v.Kind(); err != nil || kind != cue.StructKind && kind != cue.BottomKind {
		return false
	}
	c.json = append(c.json, '{')
	var seen []string
	for it.Next() {
		name := it.Selector().Unquoted()
		member := s.member(name)
		if member == nil {
			// A misspelt field is one mistake, not also a missing one.
			seen = append(seen, c.unknown(s, append(at, name)))
			continue
		}
		if s.element == nil {
			seen = append(seen, name)
		}
		c.key(name)
		c.value(it.Value(), member, append(at, name))
	}
	c.complete(s, seen, at)
	return true
}

// unknown reports a field that the schema lacks, and returns the one that was meant.
func (c *conformer) unknown(s *shape, at Path) (meant string) {
	name := at[len(at)-1]
	meant, remedy := nearest(name, s.names()), Suggest(name, s.names())
	if meant == "" && len(at) == 1 {
		remedy = fmt.Sprintf("name a value of your own _%s or #%s", name, name)
	}
	c.problems.add(at, fmt.Sprintf("unknown field %q", at.field()), remedy)
	return meant
}

// complete ends a struct: it writes the defaults and reports what is missing.
func (c *conformer) complete(s *shape, seen []string, at Path) {
	for _, field := range s.unfold().fields {
		switch {
		case field.optional || slices.Contains(seen, field.name):
		case field.required:
			missing := at.to(field.name)
			c.problems.add(missing, missing.field()+" is missing", field.want())
		case field.kind == cue.StructKind:
			c.key(field.name)
			c.json = append(c.json, '{')
			c.complete(field, nil, at.to(field.name))
		default:
			if field.fallback == nil {
				field.fallback, _ = field.value.MarshalJSON() // The schema's tests cover its defaults.
			}
			c.key(field.name)
			c.json = append(c.json, field.fallback...)
		}
	}
	c.json = append(c.json, '}')
}

func (c *conformer) key(name string) {
	if c.json[len(c.json)-1] != '{' {
		c.json = append(c.json, ',')
	}
	quoted, _ := json.Marshal(name) // A string always marshals.
	c.json = append(append(c.json, quoted...), ':')
}

// list reports false if v is not a list.
func (c *conformer) list(v cue.Value, s *shape, at Path) bool {
	it, err := v.List()
	if err != nil {
		return false
	}
	c.json = append(c.json, '[')
	for i := 0; it.Next(); i++ {
		if i > 0 {
			c.json = append(c.json, ',')
		}
		c.value(it.Value(), s.unfold().element, append(at, strconv.Itoa(i)))
	}
	c.json = append(c.json, ']')
	return true
}

func (c *conformer) scalar(v cue.Value, s *shape, at Path) {
	text, err := v.MarshalJSON()
	switch {
	case err != nil && v.Validate() != nil: // The evaluation has reported it.
	case err != nil && v.Err() != nil:
		c.problems = append(c.problems, fromCUE(v.Err(), "give everything that it depends on a value")...)
	case err != nil:
		c.problems.add(at, at.field()+" has no single value", s.want())
	case s.kind == cue.TopKind || s.allows(v, text):
		c.json = append(c.json, text...)
	default:
		remedy := s.want()
		if word, err := v.String(); err == nil && s.choices() != nil {
			remedy = Suggest(word, s.choices())
		}
		c.problems.add(at, fmt.Sprintf("%s cannot be %.*s", at.field(), maxShown, text), remedy)
	}
}
