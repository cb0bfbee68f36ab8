// Package scope decides what a scope covers, and whether two scopes overlap.
package scope

import (
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"corpus/spec"
)

// Scope is all that a job may change.
type Scope []spec.Extent

func (s Scope) String() string {
	entries := make([]string, len(s))
	for i, extent := range s {
		entries[i] = extent.String()
	}
	return strings.Join(entries, ", ")
}

// Covers reports whether the whole of a file is in scope.
func (s Scope) Covers(file string) bool {
	return slices.ContainsFunc(s, func(e spec.Extent) bool { return e.Section == "" && touches(e, file) })
}

// Sections returns the sections of a file that are in scope.
func (s Scope) Sections(file string) (sections []string) {
	for _, e := range s {
		if e.Section != "" && e.Path == file {
			sections = append(sections, e.Section)
		}
	}
	return sections
}

// touches reports whether an extent holds any of a file. A pattern also stands for
// itself, since real folders have names such as [id].
func touches(e spec.Extent, file string) bool {
	return e.Path == file || e.Folder && spec.Within(file, e.Path) ||
		e.Glob && (doublestar.MatchUnvalidated(e.Path, file) || e.Folder && doublestar.MatchUnvalidated(e.Path+"/**", file))
}

// Overlap returns an extent of other that may share text with s, if there is one. In
// doubt, and between names that differ only in case, it says that they do.
func (s Scope) Overlap(other Scope) (spec.Extent, bool) {
	// A lease on what was touched may hold thousands of single files, so those are looked up.
	files, wide := map[string]Scope{}, Scope{}
	for _, a := range s {
		if name := strings.ToLower(a.Path); a.Folder || a.Glob {
			wide = append(wide, a)
		} else {
			files[name] = append(files[name], a)
		}
	}
	for _, b := range other {
		rivals := s
		if !b.Folder && !b.Glob {
			rivals = slices.Concat(wide, files[strings.ToLower(b.Path)])
		}
		if slices.ContainsFunc(rivals, func(a spec.Extent) bool {
			return meet(segments(a), segments(b)) && (a.Section == "" || b.Section == "" || shares(a, b) || shares(b, a))
		}) {
			return b, true
		}
	}
	return spec.Extent{}, false
}

func shares(a, b spec.Extent) bool {
	name := sectionKey(b.Path, b.Section)
	return sectionKey(a.Path, a.Section) == name || slices.Contains(a.Shares, name)
}

// segment is what stands between two slashes of a path or a pattern.
type segment struct {
	text string
	wild bool
}

func (s segment) anyDepth() bool { return s.wild && s.text == "**" }

func segments(e spec.Extent) (all []segment) {
	if e.Path != "." {
		for text := range strings.SplitSeq(strings.ToLower(e.Path), "/") {
			all = append(all, segment{text, e.Glob && strings.ContainsAny(text, special)})
		}
	}
	if e.Folder {
		all = append(all, segment{"**", true})
	}
	return all
}

const special = `*?[]{}\`

// meet reports whether some path could match both patterns.
func meet(a, b []segment) bool {
	// rest[j] says whether what follows a[i] meets b[j:], and here[j] the same of a[i:].
	rest, here := make([]bool, len(b)+1), make([]bool, len(b)+1)
	for i := len(a); i >= 0; i-- {
		for j := len(b); j >= 0; j-- {
			moreA, moreB := i < len(a), j < len(b)
			switch {
			case moreA && a[i].anyDepth(), moreB && b[j].anyDepth():
				here[j] = moreA && rest[j] || moreB && here[j+1]
			case moreA && moreB:
				here[j] = rest[j+1] && a[i].meets(b[j])
			default:
				here[j] = !moreA && !moreB
			}
		}
		rest, here = here, rest
	}
	return rest[0]
}

// meets reports whether some name could match both segments.
func (s segment) meets(o segment) bool {
	if !s.wild && !o.wild {
		return s.text == o.text
	}
	headS, tailS := s.ends()
	headO, tailO := o.ends()
	// A class cannot be trusted once its case is folded.
	if s.wild != o.wild && !strings.Contains(s.text+o.text, "[") {
		if o.wild {
			s, o = o, s
		}
		return s.text == o.text || doublestar.MatchUnvalidated(s.text, o.text)
	}
	return (strings.HasPrefix(headS, headO) || strings.HasPrefix(headO, headS)) && (strings.HasSuffix(tailS, tailO) || strings.HasSuffix(tailO, tailS))
}

// ends returns the text that every matching name begins and ends with.
func (s segment) ends() (head, tail string) {
	if !s.wild {
		return s.text, s.text
	}
	return s.text[:strings.IndexAny(s.text, special)], s.text[strings.LastIndexAny(s.text, special)+1:]
}
