package spec

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"strings"
	"unicode"

	"github.com/bmatcuk/doublestar/v4"
)

// Extent is one entry of a scope: a file, a folder, a glob or a section of a file.
type Extent struct {
	// Path is clean and relative to the repository's root.
	Path string `json:"path"`
	// Folder is set if what lies below Path is covered, and Glob if Path is also a pattern.
	Folder bool `json:"folder,omitempty"`
	Glob   bool `json:"glob,omitempty"`
	// Section is a Go declaration or a Markdown heading, and Shares the other sections
	// that have text in common with it.
	Section string   `json:"section,omitempty"`
	Shares  []string `json:"shares,omitempty"`
}

func (e Extent) String() string {
	if e.Section != "" {
		return e.Path + "#" + e.Section
	}
	return e.Path
}

// ParseScope reads a scope as people write it. An entry that ends in a slash, or whose
// name has no extension, may be a folder.
func ParseScope(entries []string) (scope []Extent, err error) {
	for _, entry := range entries {
		extent, err := parseExtent(strings.TrimSpace(entry))
		if err != nil {
			return nil, fmt.Errorf("the scope cannot include %q: %w", entry, err)
		}
		scope = append(scope, extent)
	}
	return scope, nil
}

func parseExtent(entry string) (Extent, error) {
	e := Extent{Path: path.Clean(entry)}
	file, section, cut := strings.Cut(entry, "#")
	if cut = cut && path.Ext(file) != ""; cut {
		e = Extent{Path: path.Clean(file), Section: strings.TrimSpace(strings.TrimLeft(section, "#"))}
	}
	switch {
	case entry == "" || !fs.ValidPath(e.Path) || strings.ContainsFunc(entry, unicode.IsControl):
		return e, errors.New("write a path relative to the repository's root")
	case Within(strings.ToLower(e.Path), ".git") || Within(strings.ToLower(e.Path), ControlDir):
		return e, errors.New("no change can land there")
	case cut && (e.Section == "" || strings.ContainsAny(file, "*?{") || path.Ext(file) != ".go" && path.Ext(file) != ".md"):
		return e, errors.New("a section is written FILE.go#Declaration or FILE.md#Heading")
	case cut:
		return e, nil
	}
	e.Glob = strings.ContainsAny(e.Path, "*?[{")
	for part := range strings.SplitSeq(e.Path, "/") {
		if !doublestar.ValidatePattern(part) {
			return e, errors.New("each bracket or brace of a glob must close before the next slash")
		}
	}
	name := strings.TrimPrefix(path.Base(e.Path), ".")
	e.Folder = strings.HasSuffix(entry, "/") || !strings.ContainsAny(name, ".*?")
	return e, nil
}
