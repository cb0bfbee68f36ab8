// Package prefix finds the id that someone has typed the start of.
package prefix

import (
	"fmt"
	"slices"
	"strings"
)

// Resolve returns the id that was typed in full, or else the only one that begins with
// what was typed. If there is none, the error is unknown. An id may be listed twice.
func Resolve(typed string, ids []string, unknown error) (string, error) {
	matches := slices.DeleteFunc(slices.Clone(ids), func(id string) bool { return !strings.HasPrefix(id, typed) })
	slices.Sort(matches)
	switch matches = slices.Compact(matches); {
	case typed == "" || len(matches) == 0:
		return "", unknown
	case len(matches) > 1 && matches[0] != typed:
		const named = 4
		return "", fmt.Errorf("%q is the start of more than one id, such as %s: give more of it", typed, strings.Join(matches[:min(len(matches), named)], ", "))
	}
	return matches[0], nil
}
