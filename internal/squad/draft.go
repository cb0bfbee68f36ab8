package squad

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"

	"corpus/spec"
	"corpus/state"
)

// Overlay is a set of changes to a squad's files. A model reads its tags.
type Overlay struct {
	Files  map[string]string `json:"files,omitempty" jsonschema:"the whole new text of each file that changes or is added, by its path in the squad"`
	Remove []string          `json:"remove,omitempty" jsonschema:"the paths of files to delete"`
	// Opaque stands for the files of a folder that are executable or not UTF-8, which can only be the same as before.
	Opaque map[string]string `json:"opaque,omitempty" jsonschema:"leave this out"`
}

// NewOverlay returns the overlay that puts the given files in place.
func NewOverlay(files spec.Tree, remove []string) Overlay {
	o := Overlay{Files: map[string]string{}, Remove: remove, Opaque: map[string]string{}}
	for name, file := range files {
		if editable(file) {
			o.Files[name] = string(file.Data)
		} else {
			o.Opaque[name] = file.Digest()
		}
	}
	return o
}

func editable(f spec.File) bool {
	_, isText := f.Text()
	return isText && !f.Executable && strings.ToValidUTF8(string(f.Data), "") == string(f.Data)
}

func notEditable(name string) error {
	return fmt.Errorf("%s is executable or is not UTF-8 text, so only the operator can change it, by editing the squad's folder", name)
}

// Apply returns an exact copy of parent with the changes made.
func (o Overlay) Apply(parent spec.Tree) (spec.Tree, error) {
	tree := maps.Clone(parent)
	for _, name := range spec.Names(o.Opaque) {
		if old, found := parent[name]; !found || old.Digest() != o.Opaque[name] || editable(old) {
			return nil, notEditable(name)
		}
	}
	for _, name := range o.Remove {
		delete(tree, name)
	}
	for name, text := range o.Files {
		tree[name] = spec.File{Data: []byte(text), Executable: parent[name].Executable}
	}
	return tree, tree.Check()
}

// CheckRemovals returns an error if a file to remove is not in parent. [Overlay.Apply]
// allows that, so that changes which have been installed can be recognised.
func (o Overlay) CheckRemovals(parent spec.Tree) error {
	for _, name := range o.Remove {
		if _, found := parent[name]; !found {
			return fmt.Errorf("the squad has no file %q to remove (%s)", name, spec.Suggest(name, spec.Names(parent)))
		}
	}
	return nil
}

// CheckDraft returns every reason why a candidate may not be drafted from its parent:
// it must change text only, and hold nothing that the parent did not.
func CheckDraft(parent, candidate state.Revision) (err error) {
	for _, name := range Changed(parent.Files, candidate.Files) {
		if !editable(parent.Files[name]) || !editable(candidate.Files[name]) {
			err = errors.Join(err, notEditable(name))
		}
	}
	for _, gained := range Widening(parent, candidate) {
		err = errors.Join(err, fmt.Errorf("the squad does not hold %s, and a draft cannot widen what it can do: leave it out, or have the operator edit the squad's folder", gained))
	}
	return err
}

// CheckRewrite returns an error unless a quoted instruction is in the parent and
// nowhere in the candidate.
func CheckRewrite(parent, candidate spec.Tree, quote string) error {
	if Fold(quote) == "" {
		return errors.New("the instruction that is replaced is blank: quote it")
	}
	if len(find(parent, quote)) == 0 {
		return fmt.Errorf("the installed revision does not say %q: quote the instruction as it is written", quote)
	}
	if still := find(candidate, quote); len(still) > 0 {
		return fmt.Errorf("%s still says %q, so it stays in force: rewrite it, rather than add to it", strings.Join(still, ", "), quote)
	}
	return nil
}

// find returns the files that hold a text, whatever its case and spacing.
func find(files spec.Tree, text string) []string {
	folded := Fold(text)
	return slices.DeleteFunc(spec.Names(files), func(name string) bool { return !strings.Contains(Fold(files.Text(name)), folded) })
}

// Fold returns a text without its case, its spacing, and whatever else cannot be seen.
func Fold(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsSpace(r) || unicode.IsControl(r) || spec.Invisible(r) {
			return -1
		}
		return r
	}, cases.Fold().String(norm.NFKC.String(text)))
}
