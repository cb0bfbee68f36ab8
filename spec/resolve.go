package spec

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// document is a roster as the operator wrote it. Its own fields are conveniences
// that resolve into the seats.
type document struct {
	Roster
	Groups map[string]group    `json:"groups"`
	Links  [][]string          `json:"links"`
	Rooms  map[string][]string `json:"rooms"`
}

type group struct {
	Options Options `json:"options"`
}

// resolve applies the defaults that depend on other values, then every rule.
func (d *document) resolve(fsys fs.FS, find Plugins) (problems Diagnostics) {
	d.Org.Dir, d.Org.Budget = cleanPath(d.Org.Dir), cmp.Or(d.Org.Budget, defaultBudget())
	plugins := d.resolveHosts(find, &problems)
	d.resolveSquads(fsys, &problems)
	d.resolveMachines()
	d.resolveLinks(&problems)
	d.resolveRooms(&problems)
	d.checkObligations(&problems)
	for name, seat := range d.Seats {
		at := Path{"seats", name}
		if seat.Group != "" {
			checkKnown(at.to("group"), "group", seat.Group, d.Groups, &problems)
		}
		plugin := plugins[seat.Host]
		if plugin != nil {
			d.checkOptions(name, plugin, &problems)
			checkCapabilities(at, seat, plugin, &problems)
		}
		seat = d.withDefaults(seat)
		if err := seat.readCharter(fsys); err != nil {
			problems.add(at.to("charter"), fmt.Sprintf("cannot read the charter %q: %v", seat.CharterFile, err),
				"name a text file inside the repository, or write the instructions in place")
		}
		d.Seats[name] = seat
	}
	d.checkFamiliesKnown(plugins, &problems)
	return append(problems, d.Check()...)
}

// withDefaults is the one place where a seat inherits: seat, then group, then host.
func (d *document) withDefaults(seat Seat) Seat {
	host := d.Hosts[seat.Host]
	tier, residency := seat.Role.Defaults()
	seat.Tier, seat.Residency = cmp.Or(seat.Tier, tier), cmp.Or(seat.Residency, residency)
	seat.Model, seat.Family = cmp.Or(seat.Model, host.Tiers[seat.Tier]), cmp.Or(seat.Family, host.Family)

	options := Options{}
	for _, layer := range []Options{host.Options, d.Groups[seat.Group].Options, seat.Options} {
		maps.Copy(options, layer)
	}
	seat.Options = options

	switch {
	case seat.Tools != nil:
	case seat.Role == Reviewer:
		seat.Tools = []string{"read", "shell"}
	default:
		seat.Tools = []string{"read", "edit", "shell"}
	}
	for _, paths := range [][]string{seat.Owns, seat.Grants, seat.Reads, seat.Wake.Paths} {
		for i := range paths {
			paths[i] = cleanPath(paths[i])
		}
	}
	return seat
}

func cleanPath(p string) string { return path.Clean(strings.TrimSpace(p)) }

// readCharter replaces a charter that names a file, being one word or ending in
// ".md", with the file's text.
func (s *Seat) readCharter(fsys fs.FS) error {
	isFile := !strings.ContainsFunc(s.Charter, unicode.IsSpace) ||
		strings.HasSuffix(s.Charter, ".md") && (strings.Count(s.Charter, " ") < 3 || fs.ValidPath(s.Charter) && exists(fsys, s.Charter)) && !strings.Contains(s.Charter, "\n")
	if s.Charter == "" || !isFile {
		return nil
	}
	s.CharterFile = cleanPath(s.Charter)
	text, err := ReadText(fsys, s.CharterFile)
	if err == nil && !utf8.Valid(text) {
		err = errors.New("it is not UTF-8")
	}
	s.Charter = string(text)
	return err
}

func exists(fsys fs.FS, name string) bool {
	_, err := fs.Stat(fsys, name)
	return err == nil
}

func (d *document) resolveLinks(problems *Diagnostics) {
	for i, pair := range d.Links {
		at := Path{"links", strconv.Itoa(i)}
		if len(pair) != 2 || pair[0] == pair[1] {
			problems.add(at, "a link joins two different seats", `write ["one", "other"], or declare a room`)
			continue
		}
		if !d.allSeats(at, pair, problems) {
			continue
		}
		for end, name := range pair {
			seat := d.Seats[name]
			seat.Links = addSorted(seat.Links, pair[1-end])
			d.Seats[name] = seat
		}
	}
}

func (d *document) resolveRooms(problems *Diagnostics) {
	for room, members := range d.Rooms {
		at := Path{"rooms", room}
		checkName(at, problems)
		if !d.allSeats(at, members, problems) {
			continue
		}
		for _, name := range members {
			seat := d.Seats[name]
			seat.Rooms = addSorted(seat.Rooms, room)
			d.Seats[name] = seat
		}
	}
}

// allSeats reports whether every name in the list at the given path is a seat.
func (d *document) allSeats(at Path, names []string, problems *Diagnostics) bool {
	all := true
	for i, name := range names {
		all = checkKnown(at.to(strconv.Itoa(i)), "seat", name, d.Seats, problems) && all
	}
	return all
}

func addSorted(set []string, name string) []string {
	if i, found := slices.BinarySearch(set, name); !found {
		return slices.Insert(set, i, name)
	}
	return set
}

// Names returns the keys of a collection in order.
func Names[V any](collection map[string]V) []string { return slices.Sorted(maps.Keys(collection)) }
