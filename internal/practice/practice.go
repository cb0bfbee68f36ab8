// Package practice reads and writes the recorded ways of doing recurring work. Each is
// a Markdown file in the practices folder of a locker.
package practice

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"
	"unicode"

	"github.com/bmatcuk/doublestar/v4"
	"go.yaml.in/yaml/v4"

	"github.com/sourcegraph/conc/iter"

	"corpus/internal/desk"
	"corpus/internal/frontmatter"
	"corpus/internal/project"
	"corpus/spec"
)

const (
	folder = "practices"
	// MaxSize is the size of the largest practice, and maxPerSeat the most that are read from one locker.
	MaxSize    = 64 << 10
	maxPerSeat = 1000
)

// Practice is one recorded way of working.
type Practice struct {
	Seat string `json:"seat"`
	// File is relative to the project's root.
	File  string `json:"file"`
	Title string `json:"title"`
	// Paths are the files, folders and globs that it governs. With none, it is for the whole organisation.
	Paths []string `json:"paths,omitempty"`
	Text  string   `json:"text"`
}

// Governs reports whether the practice applies to a path, or to something within it.
func (p Practice) Governs(target string) bool {
	return len(p.Paths) == 0 || slices.ContainsFunc(p.Paths, func(pattern string) bool {
		return spec.Within(base(pattern), target) || doublestar.MatchUnvalidated(pattern, target) || doublestar.MatchUnvalidated(pattern+"/**", target)
	})
}

// base returns as much of a pattern as is a plain path.
func base(pattern string) string {
	if !strings.ContainsAny(pattern, "*?[{") {
		return pattern
	}
	dir, _ := doublestar.SplitPattern(pattern)
	return dir
}

// Slug returns text as a name that is safe for a file or a seat.
func Slug(text string) string {
	words := strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return r > unicode.MaxASCII || !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	slug := strings.Join(words, "-")
	return strings.TrimRight(slug[:min(len(slug), 48)], "-")
}

// Record writes a practice into its seat's locker, and returns it with its file. One
// of the same title is replaced.
func Record(p project.Project, org spec.Org, practice Practice) (Practice, error) {
	if practice.Title = strings.TrimSpace(practice.Title); practice.Title == "" || strings.TrimSpace(practice.Text) == "" {
		return practice, errors.New("a practice needs a title and a text")
	}
	for i, pattern := range practice.Paths {
		if practice.Paths[i] = path.Clean(pattern); !fs.ValidPath(practice.Paths[i]) || !doublestar.ValidatePattern(pattern) {
			return practice, fmt.Errorf("%q is not a file, folder or glob relative to the project's root", pattern)
		}
	}
	head, err := yaml.Marshal(struct {
		Title string   `yaml:"title"`
		Paths []string `yaml:"paths,omitempty"`
	}{practice.Title, practice.Paths})
	if err != nil {
		return practice, err
	}
	content := fmt.Sprintf("---\n%s---\n\n%s\n", head, strings.TrimSpace(practice.Text))
	if len(content) > MaxSize {
		return practice, fmt.Errorf("the practice is over the limit of %d KiB: split it", MaxSize>>10)
	}
	practice.File = fileFor(practice, org, ofSeat(p, org, practice.Seat))
	inLocker := strings.TrimPrefix(practice.File, path.Join(org.Dir, practice.Seat)+"/")
	_, err = desk.Write(desk.Of(p, org, practice.Seat).Locker, inLocker, []byte(content))
	return practice, err
}

// fileFor returns the file of the practice that has the same title, or a free one.
func fileFor(practice Practice, org spec.Org, existing []Practice) string {
	if i := slices.IndexFunc(existing, func(p Practice) bool { return p.Title == practice.Title }); i >= 0 {
		return existing[i].File
	}
	stem := path.Join(org.Dir, practice.Seat, folder, cmp.Or(Slug(practice.Title), "practice"))
	taken := func(stem string) bool {
		return slices.ContainsFunc(existing, func(p Practice) bool { return p.File == stem+".md" })
	}
	return spec.FreeName(stem, taken) + ".md"
}

// All returns the practices in every locker, including those of seats that have left.
func All(p project.Project, org spec.Org) []Practice {
	seats, _ := desk.Lockers(p, org) // With no lockers there are no practices.
	return append([]Practice{}, slices.Concat(iter.Map(seats, func(seat *string) []Practice { return ofSeat(p, org, *seat) })...)...)
}

func ofSeat(p project.Project, org spec.Org, seat string) (practices []Practice) {
	folders := desk.Of(p, org, seat)
	files, _ := folders.ListLocker(folder) // One that cannot be read hides no other.
	for _, file := range files {
		name := file.Name
		if path.Ext(name) != ".md" || file.Size > MaxSize {
			continue
		}
		text, err := folders.ReadText(name, MaxSize)
		if err != nil {
			continue
		}
		document := frontmatter.Parse(string(text))
		practice := Practice{
			Seat: seat, File: path.Join(org.Dir, seat, name), Text: strings.TrimSpace(document.Body),
			Title: cmp.Or(document.Text("title"), strings.TrimSuffix(path.Base(name), ".md")),
		}
		for _, pattern := range document.List("paths") {
			practice.Paths = append(practice.Paths, path.Clean(pattern))
		}
		if practices = append(practices, practice); len(practices) == maxPerSeat {
			break
		}
	}
	return practices
}
