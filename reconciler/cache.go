package reconciler

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"sync"

	"corpus/internal/hosts"
	"corpus/internal/project"
	"corpus/spec"
)

// remembered is the last roster that loaded, with all that it was loaded from. Most
// plans follow no edit, and evaluating CUE again would be most of their time.
type remembered struct {
	// Program stands for the corpus binary and the checkout.
	Program string `json:"program"`
	// Paths and Plugins say what was seen of each that the load asked for.
	Paths   map[string]string `json:"paths"`
	Plugins map[string]string `json:"plugins"`
	Result  spec.Result       `json:"result"`
}

// recall loads the declarations, unless nothing that they came from has changed.
func recall(ctx context.Context, p project.Project) spec.Result {
	file, program := p.State("declared.json"), stampProgram(p)
	var last remembered
	if text, err := os.ReadFile(file); err == nil && json.Unmarshal(text, &last) == nil && last.holds(p, program) {
		return last.Result
	}
	w := &witness{FS: os.DirFS(p.Checkout), root: p.Checkout, seen: remembered{Program: program, Paths: map[string]string{}, Plugins: map[string]string{}}}
	find := hosts.Catalog{Project: p}.Plugins(ctx)
	result := spec.Load(w, func(name string) (spec.Plugin, error) {
		w.note(w.seen.Plugins, name, seePlugin)
		return find(name)
	})
	// Each input was seen before it was read, so seeing the same now shows that the load read just that.
	if result.Err() == nil && w.seen.holds(p, program) {
		w.seen.Result = result
		project.Cache(file, encode(w.seen))
	}
	return result
}

func (m remembered) holds(p project.Project, program string) bool {
	for name, seen := range m.Plugins {
		if seePlugin(name) != seen {
			return false
		}
	}
	for name, seen := range m.Paths {
		if seePath(filepath.Join(p.Checkout, name)) != seen {
			return false
		}
	}
	return m.Program == program
}

func stampProgram(p project.Project) string {
	self, _ := os.Executable() // Without it the stamp is empty, but so is every plugin's.
	stamp, _ := hosts.Stamp(self)
	return p.Checkout + "\x00" + stamp
}

func seePlugin(name string) string {
	path, _, _ := hosts.Locate(name) // A plugin that is missing has the empty stamp.
	stamp, _ := hosts.Stamp(path)
	return path + "\x00" + stamp
}

// seePath returns a digest of all that can be learnt of a path. It goes by content,
// since times are too coarse on some disks to show every edit.
func seePath(path string) string {
	sum := sha256.New()
	link, err := os.Lstat(path)
	info := link
	if err == nil && link.Mode()&fs.ModeSymlink != 0 {
		info, err = os.Stat(path)
	}
	switch {
	case err != nil:
		return err.Error()
	case info.IsDir():
		entries, err := os.ReadDir(path)
		_, _ = fmt.Fprintf(sum, "%q %v", entries, err)
	case info.Mode().IsRegular() && info.Size() <= spec.MaxFileSize:
		content, err := os.ReadFile(path)
		_, _ = fmt.Fprint(sum, project.Stamp(info), err)
		sum.Write(content)
	}
	return fmt.Sprintf("%v %v %x", link.Mode(), info.Mode(), sum.Sum(nil)[:idBytes])
}

// witness is a file system that notes each path before it is first used.
type witness struct {
	fs.FS
	root string
	mu   sync.Mutex
	seen remembered
}

func (w *witness) note(in map[string]string, name string, see func(string) string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if _, noted := in[name]; !noted {
		in[name] = see(name)
	}
}

func (w *witness) use(name string) fs.FS {
	if fs.ValidPath(name) {
		w.note(w.seen.Paths, name, func(name string) string { return seePath(filepath.Join(w.root, name)) })
	}
	return w.FS
}

func (w *witness) Open(name string) (fs.File, error)      { return w.use(name).Open(name) }
func (w *witness) Stat(name string) (fs.FileInfo, error)  { return fs.Stat(w.use(name), name) }
func (w *witness) Lstat(name string) (fs.FileInfo, error) { return fs.Lstat(w.use(name), name) }
func (w *witness) ReadLink(name string) (string, error)   { return fs.ReadLink(w.use(name), name) }
