package hosts

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"corpus/internal/confine"
	"corpus/spec"
)

// linkWithin returns a symbolic link on the way to path that lies in one of the
// folders, or "". Whoever can write there chooses where the path leads.
func linkWithin(path string, folders []string) string {
	for ; path != filepath.Dir(path); path = filepath.Dir(path) {
		if info, err := os.Lstat(path); err != nil || info.Mode().Type() != fs.ModeSymlink {
			continue
		}
		parent := confine.Resolve(filepath.Dir(path))
		if slices.ContainsFunc(folders, func(dir string) bool { return spec.Within(parent, dir) }) {
			return path
		}
	}
	return ""
}

// seatsWrite returns where the folders really are that the roster lets any seat write.
func (r *Room) seatsWrite(roster spec.Roster) []string {
	folders := []string{roster.Org.Dir}
	for _, seat := range roster.Seats {
		folders = append(append(folders, seat.Owns...), seat.Grants...)
	}
	for i, folder := range folders {
		folders[i] = confine.Resolve(r.project.Resolve(folder))
	}
	return folders
}

// sources returns the files that may hold declarations. Any of them may be a link.
func (r *Room) sources() (names []string) {
	entries, _ := os.ReadDir(r.project.Root) // A project that cannot be listed has no declarations.
	for _, entry := range entries {
		if spec.IsSource(entry.Name()) {
			names = append(names, entry.Name())
		}
	}
	return names
}
