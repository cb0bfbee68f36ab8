// Package importer converts other tools' packages of agents into squads. It runs
// nothing that it reads, and says what it could not map.
package importer

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"corpus/internal/squad"
	"corpus/spec"
	"corpus/squads"
)

// Imported is a squad that has been written.
type Imported struct {
	Name     string   `json:"name"`
	Dir      string   `json:"dir"`
	Agents   []string `json:"agents"`
	Skills   []string `json:"skills"`
	Unmapped []string `json:"unmapped"`
}

// Import converts the package in source to a new folder under the checkout's squads.
// The name may be empty, for the package's own. See [spec.Load] for who must not call it.
func Import(source, checkout, name string) (Imported, error) {
	c := &conversion{manifest: spec.Manifest{Agents: map[string]spec.Agent{}}, files: spec.Tree{}}
	convert := c.fromClaude
	if _, err := os.Lstat(filepath.Join(source, corvusManifest)); err == nil {
		convert = c.fromCorvus
	}
	if err := convert(source); err != nil {
		return Imported{}, fmt.Errorf("cannot import %s: %w", source, err)
	}
	if c.manifest.Name = cmp.Or(name, c.manifest.Name); !spec.ValidName(c.manifest.Name) {
		return Imported{}, fmt.Errorf("%q cannot be a squad's name: give one of ASCII letters, digits, - and _ with --name", c.manifest.Name)
	}
	text, err := c.manifest.Format()
	if err != nil {
		return Imported{}, err
	}
	c.put(spec.ManifestFile, string(text))
	slices.Sort(c.unmapped)
	return write(checkout, c.manifest.Name, c.files, slices.Compact(c.unmapped))
}

// Shipped copies one of the squads that come with corpus to the checkout's squads.
func Shipped(checkout, name string) (Imported, error) {
	files, err := spec.ReadTree(squads.FS, name)
	if err != nil || !spec.ValidName(name) {
		names, _ := fs.Glob(squads.FS, "*") // The pattern is valid.
		return Imported{}, fmt.Errorf("no squad %q comes with corpus (%s)", name, spec.Suggest(name, names))
	}
	return write(checkout, name, files, nil)
}

func write(checkout, name string, files spec.Tree, unmapped []string) (Imported, error) {
	loaded := spec.LoadSquad(name, files)
	if len(loaded.Diagnostics) > 0 {
		return Imported{}, fmt.Errorf("the result would not be a valid squad, so nothing was written:\n%s", loaded.Diagnostics.Error())
	}
	imported := Imported{
		Name: name, Dir: spec.SquadDir(name), Agents: spec.Names(loaded.Manifest.Agents),
		Skills: append([]string{}, files.Skills()...), Unmapped: append([]string{}, unmapped...),
	}
	return imported, create(filepath.Join(checkout, imported.Dir), files)
}

// create makes a new folder that holds all the files, or none.
func create(dir string, files spec.Tree) error {
	if _, err := os.Lstat(dir); err == nil {
		return fmt.Errorf("%s exists, and nothing is overwritten: move it, or use `corpus squad import --name`", dir)
	}
	draft := dir + ".corpus~"
	err := errors.Join(os.RemoveAll(draft), squad.Write(draft, files))
	if err == nil {
		err = os.Rename(draft, dir)
	}
	return errors.Join(err, os.RemoveAll(draft))
}

// conversion is a squad in the making.
type conversion struct {
	manifest spec.Manifest
	files    spec.Tree
	unmapped []string
}

func (c *conversion) notef(format string, args ...any) {
	c.unmapped = append(c.unmapped, fmt.Sprintf(format, args...))
}

// put writes a text file and returns its path.
func (c *conversion) put(name, text string) string {
	c.files[name] = spec.File{Data: []byte(strings.TrimSpace(text) + "\n")}
	return name
}

// addAgent adds an agent under a name that is safe and free, and returns that name.
func (c *conversion) addAgent(id string, agent spec.Agent) string {
	name := spec.FreeName(slug(id), func(name string) bool { _, taken := c.manifest.Agents[name]; return taken })
	if name != id {
		c.notef("agent %q is named %s", id, name)
	}
	slices.Sort(agent.Tools)
	agent.Tools = append([]string{}, slices.Compact(agent.Tools)...) // An empty list is not the default.
	c.manifest.Agents[name] = agent
	return name
}

// addSkill copies the skill in a folder of source, and returns the name that it gets.
func (c *conversion) addSkill(source spec.Tree, dir string) string {
	name := spec.FreeName(slug(path.Base(dir)), func(name string) bool { return slices.Contains(c.files.Skills(), name) })
	if name != path.Base(dir) {
		c.notef("the skill in %s is named %s", dir, name)
	}
	for file, content := range source {
		if rest, within := strings.CutPrefix(file, dir+"/"); within {
			c.files[path.Join(spec.SkillsDir, name, rest)] = content
		}
	}
	return name
}

var unsafeRun = regexp.MustCompile(`[^A-Za-z0-9_-]+`)

func slug(text string) string {
	const longest = 60
	safe := strings.Trim(unsafeRun.ReplaceAllString(text, "-"), "-_")
	return cmp.Or(safe[:min(len(safe), longest)], "imported")
}
