package squad

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	"corpus/spec"
	"corpus/state"
)

// Changed returns the paths at which two trees differ, in order.
func Changed(before, after spec.Tree) []string {
	both := spec.Tree{}
	maps.Copy(both, before)
	maps.Copy(both, after)
	return slices.DeleteFunc(spec.Names(both), func(name string) bool { return same(before, after, name) })
}

// same reports whether two trees have the same file at a path, or both have none.
func same(a, b spec.Tree, name string) bool {
	x, inA := a[name]
	y, inB := b[name]
	return inA == inB && x.Equal(y)
}

// Diff returns a change for each file that differs, with its text if it has any.
func Diff(before, after spec.Tree) (changes []state.Change) {
	for _, name := range Changed(before, after) {
		old, now := before[name], after[name]
		if change := (state.Change{Field: name, Before: shown(before, name), After: shown(after, name)}); !slices.Equal(change.Before, change.After) {
			changes = append(changes, change)
		} else if old.Digest() != now.Digest() {
			changes = append(changes, state.Change{Field: name + " (only its encoding or line ends)", Before: summary(old), After: summary(now)})
		}
		if _, stays := after[name]; stays && old.Executable != now.Executable {
			changes = append(changes, state.Change{
				Field: name + " (executable)", Before: fmt.Append(nil, old.Executable), After: fmt.Append(nil, now.Executable),
			})
		}
	}
	return changes
}

func shown(tree spec.Tree, name string) json.RawMessage {
	file, found := tree[name]
	if !found {
		return nil
	}
	if text, isText := file.Text(); isText {
		return quote(text)
	}
	return summary(file)
}

func summary(f spec.File) json.RawMessage {
	return quote(fmt.Sprintf("%d bytes with the SHA-256 %s", len(f.Data), f.Digest()))
}

func quote(text string) json.RawMessage {
	quoted, _ := json.Marshal(text) // A string always marshals.
	return quoted
}
