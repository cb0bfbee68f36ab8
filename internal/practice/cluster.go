package practice

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"corpus/spec"
)

// Recurring is the number of practices over one folder that suggests a seat for it.
const Recurring = 3

// Cluster is a folder that nobody owns and over which practices recur.
type Cluster struct {
	Folder string
	// Name is what to call a seat for it.
	Name string
	// Author is a confirmed seat that wrote one of them, if there is any.
	Author string
	Files  []string
}

// Clusters returns the deepest such folders.
func Clusters(practices []Practice, roster spec.Roster) (clusters []Cluster) {
	taken := roster.Protected()
	for _, seat := range roster.Seats {
		taken = append(taken, seat.Owns...)
	}
	free := func(dir string) bool {
		return !slices.ContainsFunc(taken, func(t string) bool { return spec.Overlap(dir, t) })
	}
	over := map[string][]Practice{}
	for _, practice := range practices {
		counted := map[string]bool{}
		for _, pattern := range practice.Paths {
			dir := base(pattern)
			if path.Ext(dir) != "" && !strings.HasPrefix(path.Base(dir), ".") {
				dir = path.Dir(dir)
			}
			for ; dir != "." && dir != "/" && !counted[dir] && free(dir); dir = path.Dir(dir) {
				counted[dir], over[dir] = true, append(over[dir], practice)
			}
		}
	}
	for _, dir := range slices.Backward(spec.Names(over)) { // A folder comes after those within it.
		if len(over[dir]) < Recurring || !free(dir) {
			continue
		}
		cluster := Cluster{Folder: dir, Name: strings.TrimPrefix(Slug(dir)+"-keeper", "-")}
		for _, practice := range over[dir] {
			if _, confirmed := roster.Seats[practice.Seat]; confirmed {
				cluster.Author = practice.Seat
			}
			cluster.Files = append(cluster.Files, practice.File)
		}
		clusters, taken = append(clusters, cluster), append(taken, dir)
	}
	return clusters
}

// Draft returns a seat for the cluster, with the evidence as its reason.
func (c Cluster) Draft(host string) spec.Draft {
	const named = 5
	return spec.Draft{
		Host: host, Owns: []string{c.Folder}, Duty: fmt.Sprintf("Look after %s, following the practices recorded for it.", c.Folder),
		Reason: fmt.Sprintf("%d practices govern %s, which nobody owned, among them %s.", len(c.Files), c.Folder, strings.Join(c.Files[:min(named, len(c.Files))], ", ")),
	}
}
