package reconciler

import (
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"corpus/internal/hosts"
	"corpus/internal/project"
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
	var files []string
	entries, _ := os.ReadDir(d.Project.Checkout) // Loading says what is wrong.
	for _, entry := range entries {
		if spec.IsSource(entry.Name()) {
			files = append(files, filepath.Join(d.Project.Checkout, entry.Name()))
		}
	}
	var stamps strings.Builder
	_, packaged := d.squadPaths()
	for _, file := range slices.Concat(files, d.referred(), packaged) {
		stamp, _ := hosts.Stamp(file) // A file that is missing has the empty stamp.
		stamps.WriteString(file + "\x00" + stamp + "\x00")
	}
	return digest(stamps.String())
}

// interests returns the folders to watch. Editors save by rename, so a file is
// watched through its folder.
func (l *loop) interests(f *Floor) map[string]interest {
	folders := map[string]interest{}
	add := func(dir string, why reason, matters func(name string) bool) {
		before := folders[dir]
		folders[dir] = func(name string) (found reason) {
			if before != nil {
				found = before(name)
			}
			if matters(name) {
				found |= why
			}
			return found
		}
	}
	always := func(string) bool { return true }
	// within watches for a path, and for each folder on the way to it, to come or go.
	within := func(file string, why reason) {
		for ; file != l.Project.Root && file != filepath.Dir(file); file = filepath.Dir(file) {
			base := filepath.Base(file)
			if add(filepath.Dir(file), why, func(name string) bool { return name == base }); !spec.Within(file, l.Project.Root) {
				return
			}
		}
	}

	add(l.Project.Checkout, filesChanged, spec.IsSource)
	for _, file := range l.files.referred() {
		within(file, filesChanged)
	}
	packages, _ := l.files.squadPaths()
	for _, dir := range packages {
		within(dir, filesChanged)
		add(dir, filesChanged, always)
	}
	confirmations, _ := l.Project.MakeControl(project.Confirmations) // Confirming says what is wrong.
	within(confirmations, confirmationsChanged)
	add(confirmations, confirmationsChanged, func(name string) bool { return path.Ext(name) == ".json" })
	if len(f.Roster.Seats) > 0 {
		desks := l.Project.Resolve(path.Join(f.Roster.Org.Dir, spec.Desks))
		within(desks, desksChanged)
		add(desks, desksChanged, always)
	}
	for _, dir := range slices.Compact(slices.Sorted(slices.Values(l.wakeDirs))) {
		add(dir, filesChanged, always)
	}
	return folders
}
