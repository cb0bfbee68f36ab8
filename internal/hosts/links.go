package hosts

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"corpus/internal/confine"
	"corpus/internal/project"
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

// CheckUnplanted returns an error if a path passes through a link that a seat may have
// made. What the operator's command read there could be what the seat may not.
func CheckUnplanted(p project.Project, roster spec.Roster, path string) error {
	absolute, err := filepath.Abs(path)
	if err != nil || roster.Org.Dir == "" { // With nothing confirmed, there has been no seat.
		return err
	}
	if link := linkWithin(absolute, seatsWrite(p, roster)); link != "" {
		return fmt.Errorf("a seat may have made the link %s: if you mean %s, name that", link, confine.Resolve(absolute))
	}
	return nil
}

// seatsWrite returns where the folders really are that the roster lets any seat write.
func seatsWrite(p project.Project, roster spec.Roster) []string {
	folders := []string{roster.Org.Dir}
	for _, seat := range roster.Seats {
		folders = append(append(folders, seat.Owns...), seat.Grants...)
	}
	for i, folder := range folders {
		folders[i] = confine.Resolve(p.Resolve(folder))
	}
	return folders
}
