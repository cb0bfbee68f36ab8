package hosts

import (
	"slices"

	"corpus/internal/confine"
	"corpus/spec"
)

// SetApart takes back the seat's folders, and hides the store and the given paths. What
// then runs in the room reads no transcript, and leaves nothing for later turns.
func (r *Room) SetApart(hidden []string) {
	r.Policy.Write = slices.DeleteFunc(r.Policy.Write, func(dir string) bool { return slices.Contains(r.granted, dir) })
	r.Policy.Read, r.granted = slices.DeleteFunc(r.Policy.Read, func(path string) bool { return r.reveals(path, hidden) }), nil
	r.Policy.Hidden = append(r.Policy.Hidden, r.project.State())
	for _, path := range hidden {
		r.Policy.Hidden = append(r.Policy.Hidden, r.project.Resolve(path))
	}
}

// reveals reports whether reading a path would show the store or one of the hidden paths.
func (r *Room) reveals(path string, hidden []string) bool {
	return slices.ContainsFunc(append([]string{r.project.State()}, hidden...), func(secret string) bool {
		return spec.Overlap(confine.Resolve(path), confine.Resolve(r.project.Resolve(secret)))
	})
}
