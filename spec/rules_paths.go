package spec

import (
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strconv"
	"strings"
)

// The folders at a project's root that belong to corpus.
const (
	SquadsDir  = "squads"
	ControlDir = ".corpus"
)

// Within reports whether the clean, slash-separated path p is dir or lies below it.
func Within(p, dir string) bool {
	rest, ok := strings.CutPrefix(p, dir)
	return dir == "." || dir == "/" || ok && (rest == "" || rest[0] == '/')
}

// Overlap reports whether one of two clean paths lies within the other.
func Overlap(a, b string) bool { return Within(a, b) || Within(b, a) }

// Protected returns the paths below the project's root that no owns or grants may overlap.
func (r Roster) Protected() []string {
	return append([]string{".git", ControlDir, SquadsDir, r.Org.Dir}, r.Files()...)
}

// Files returns the files, besides the CUE, that the declarations are read from.
func (r Roster) Files() (files []string) {
	for _, seat := range r.Seats {
		if seat.CharterFile != "" {
			files = append(files, seat.CharterFile)
		}
	}
	slices.Sort(files)
	return slices.Compact(files)
}

func inProject(p string) bool { return fs.ValidPath(p) && !strings.HasPrefix(p, "~") }

// claim is one entry of a seat's owns or grants.
type claim struct {
	at     Path
	seat   string
	folder string
}

func (r Roster) claims(field string, folders func(Seat) []string) (claims []claim) {
	for _, name := range Names(r.Seats) {
		for i, folder := range folders(r.Seats[name]) {
			claims = append(claims, claim{Path{"seats", name, field, strconv.Itoa(i)}, name, folder})
		}
	}
	return claims
}

func (r Roster) checkPaths(problems *Diagnostics) {
	dir := strings.ToLower(r.Org.Dir)
	if !inProject(dir) || Overlap(dir, ".git") || Overlap(dir, ControlDir) || Overlap(dir, SquadsDir) {
		problems.add(Path{"org", "dir"}, fmt.Sprintf("dir cannot be %q", r.Org.Dir), `want a folder of its own inside the repository, such as ".agent"`)
		return
	}
	for name, seat := range r.Seats {
		if Within(strings.ToLower(seat.CharterFile), dir) {
			problems.add(Path{"seats", name, "charter"}, fmt.Sprintf("the charter %q is in %s, which seats write", seat.CharterFile, r.Org.Dir), "move it elsewhere")
		}
	}
	owns := r.claims("owns", func(s Seat) []string { return s.Owns })
	grants := r.claims("grants", func(s Seat) []string { return s.Grants })
	protected := r.Protected()
	unfit := func(c claim) bool { return !c.check(protected, problems) }
	owns, grants = slices.DeleteFunc(owns, unfit), slices.DeleteFunc(grants, unfit)

	// Folder names are compared without case, as some disks do.
	owner := map[string]claim{}
	for _, c := range slices.Backward(owns) {
		owner[strings.ToLower(c.folder)] = c
	}
	granted := map[string]claim{}
	for _, c := range grants {
		granted[strings.ToLower(c.folder)] = c
		c.checkAgainst(owner, problems)
	}
	for _, c := range owns {
		c.checkAgainst(owner, problems)
		c.checkAgainst(granted, problems)
	}
}

// check reports whether the claim is one that a seat may make at all.
func (c claim) check(protected []string, problems *Diagnostics) bool {
	folder := strings.ToLower(c.folder)
	covered := slices.IndexFunc(protected, func(p string) bool { return Overlap(folder, strings.ToLower(p)) })
	switch {
	case strings.ContainsAny(folder, "*?\\"):
		problems.add(c.at, fmt.Sprintf("%q is not a folder", c.folder), "name a folder, with / between its parts and no glob")
	case !inProject(folder) && c.at[2] == "owns":
		problems.add(c.at, fmt.Sprintf("%q is outside the repository", c.folder), "list it under grants")
	case !inProject(folder):
		return true
	case folder == "." || IsSource(folder) && path.Dir(folder) == ".":
		problems.add(c.at, fmt.Sprintf("%s %q covers the declarations", c.at[2], c.folder), "name the folders that the seat works in")
	case covered >= 0:
		problems.add(c.at, fmt.Sprintf("%s %q overlaps %s, which holds declarations or corpus's own files", c.at[2], c.folder, protected[covered]),
			"name another folder")
	default:
		return true
	}
	return false
}

// checkAgainst reports another seat's claim on this folder or on one above it.
func (c claim) checkAgainst(others map[string]claim, problems *Diagnostics) {
	for folder := strings.ToLower(c.folder); inProject(folder) && folder != "."; folder = path.Dir(folder) {
		if other, ok := others[folder]; ok && other.seat != c.seat {
			problems.add(c.at, fmt.Sprintf("%s %q overlaps %q in the %s of seat %q", c.at[2], c.folder, other.folder, other.at[2], other.seat),
				"an owned folder has one writer, so narrow one of them")
			return
		}
	}
}
