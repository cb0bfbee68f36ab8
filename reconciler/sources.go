package reconciler

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"corpus/internal/hosts"
	"corpus/spec"
)

// referred returns the files, besides the CUE, that the declarations were loaded from.
func (d *Declarations) referred() (files []string) {
	for _, file := range d.declared.Roster.Files() {
		files = append(files, filepath.Join(d.Project.Checkout, file))
	}
	for _, host := range d.declared.Roster.Hosts {
		if binary, _, err := hosts.Locate(host.Plugin); err == nil {
			files = append(files, binary)
		}
	}
	slices.Sort(files)
	return slices.Compact(files)
}

// stampSources returns a value that changes whenever loading might give another result.
func (d *Declarations) stampSources() string {
	files, _ := spec.SourceFiles(os.DirFS(d.Project.Checkout)) // Loading says what is wrong.
	for i, name := range files {
		files[i] = filepath.Join(d.Project.Checkout, name)
	}
	var stamps strings.Builder
	_, packaged := d.squadPaths()
	for _, file := range slices.Concat(files, d.referred(), packaged) {
		stamp, _ := hosts.Stamp(file) // A file that is missing has the empty stamp.
		stamps.WriteString(file + "\x00" + stamp + "\x00")
	}
	return Digest(stamps.String())
}

// squadPaths returns the folders and files that the declared squads were read from.
func (d *Declarations) squadPaths() (dirs, files []string) {
	for _, name := range spec.Names(d.declared.Roster.Squads) {
		root, entries := filepath.Join(d.Project.Checkout, spec.SquadDir(name)), 0
		if !spec.ValidName(name) {
			continue
		}
		dirs = append(dirs, root)
		_ = filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
			switch entries++; {
			case err != nil || entries > 2*spec.MaxSquadFiles:
				return fs.SkipAll // Loading says what is wrong.
			case spec.IsLitter(entry.Name()) && entry.IsDir():
				return fs.SkipDir
			case entry.IsDir() && path != root:
				dirs = append(dirs, path)
			case !entry.IsDir() && !spec.IsLitter(entry.Name()):
				files = append(files, path)
			}
			return nil
		})
	}
	return dirs, files
}
