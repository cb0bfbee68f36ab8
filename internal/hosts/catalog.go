// Package hosts is corpus's side of the host protocol: it finds plugin binaries,
// starts them confined and talks to them.
package hosts

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"time"

	"corpus/internal/project"
	"corpus/plugins/hostpb"
	"corpus/spec"
)

// Prefix begins the name of every plugin's binary.
const Prefix = "corpus-host-"

// Bundled returns the names of the plugins that come with corpus.
func Bundled() []string { return []string{"acp", "claude", "codex", "exec"} }

// Binary is a plugin as installed on this machine.
type Binary struct {
	Path        string              `json:"path"`
	Checksum    string              `json:"checksum,omitempty"` // Empty for a bundled plugin.
	Description *hostpb.Description `json:"description"`
	// Stamp changes whenever the file does.
	Stamp string `json:"stamp"`
}

// Catalog finds plugins, and remembers what each said until its binary changes.
type Catalog struct{ Project project.Project }

// Plugins adapts the catalog to the loader of declarations.
func (c Catalog) Plugins(ctx context.Context) spec.Plugins {
	return func(name string) (spec.Plugin, error) {
		binary, err := c.Find(ctx, name)
		return spec.Plugin{Description: binary.Description, Checksum: binary.Checksum}, err
	}
}

// Confirmed returns a confirmed host's plugin, provided that it is the binary which
// the operator confirmed and that every variable which the host names is set.
func (c Catalog) Confirmed(ctx context.Context, host spec.Host) (Binary, error) {
	for _, name := range host.Env {
		if os.Getenv(name) == "" {
			return Binary{}, fmt.Errorf("its host names the variable %s, which is not set: set it where you run corpus", name)
		}
	}
	binary, err := c.Find(ctx, host.Plugin)
	binary.Description = binary.Description.For(host.Options)
	if err == nil && binary.Checksum != "" && binary.Checksum != host.Pins[spec.Platform] {
		err = fmt.Errorf("%s is not the binary that was confirmed: review it with `corpus plan`", binary.Path)
	}
	return binary, err
}

// Find returns the plugin of the given name.
func (c Catalog) Find(ctx context.Context, name string) (Binary, error) {
	path, bundled, err := Locate(name)
	if err != nil {
		return Binary{}, err
	}
	stamp, err := Stamp(path)
	if err != nil {
		return Binary{}, err
	}
	var binary Binary
	cache := c.Project.State("plugins", name+".json")
	if cached, err := os.ReadFile(cache); err == nil && json.Unmarshal(cached, &binary) == nil && binary.Stamp == stamp && binary.Path == path {
		return binary, nil
	}
	binary = Binary{Path: path, Stamp: stamp}
	if !bundled {
		if binary.Checksum, err = checksum(path); err != nil {
			return Binary{}, err
		}
	}
	if binary.Description, err = c.describe(ctx, binary); err != nil {
		return Binary{}, fmt.Errorf("the plugin %s does not work: %w", path, err)
	}
	if encoded, err := json.Marshal(binary); err == nil {
		project.Cache(cache, encoded)
	}
	return binary, nil
}

// Locate returns the path of a plugin's binary. It looks beside corpus, then on PATH.
func Locate(name string) (path string, bundled bool, err error) {
	if path, err := project.Binary(Prefix + name); err == nil {
		return path, slices.Contains(Bundled(), name), nil
	}
	if path, err := exec.LookPath(Prefix + name); err == nil {
		return path, false, nil
	}
	remedy := "install all of corpus's binaries together"
	if !slices.Contains(Bundled(), name) {
		remedy = spec.Suggest(name, Bundled())
	}
	return "", false, fmt.Errorf("%s%s is not installed beside corpus or on PATH (%s)", Prefix, name, remedy)
}

// Stamp returns a value that changes whenever a file is changed or replaced.
func Stamp(path string) (string, error) {
	info, err := os.Stat(path)
	if err != nil {
		return "", err
	}
	return project.Stamp(info), nil
}

func checksum(path string) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	sum := sha256.New()
	_, err = io.Copy(sum, file)
	return hex.EncodeToString(sum.Sum(nil)), err
}

const describeTimeout = 10 * time.Second

// describe asks a binary that nobody may have confirmed yet, so it runs confined
// wherever the system can do that.
func (c Catalog) describe(ctx context.Context, binary Binary) (*hostpb.Description, error) {
	ctx, cancel := context.WithTimeout(ctx, describeTimeout)
	defer cancel()
	room, err := NewRoom(c.Project, NewID())
	if err != nil {
		return nil, err
	}
	defer room.Remove()
	room.Confined = binary.Checksum != ""
	plugin, err := room.Launch(binary)
	if Unavailable(err) {
		room.Confined = false
		plugin, err = room.Launch(binary)
	}
	if err != nil {
		return nil, err
	}
	description, err := plugin.Describe(ctx, &hostpb.DescribeRequest{})
	return description, errors.Join(err, plugin.Kill())
}
