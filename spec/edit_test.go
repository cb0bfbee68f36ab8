package spec_test

import (
	"testing"
	"testing/fstest"

	"corpus/spec"
)

const editHead = `org: name: "o"
hosts: h: plugin: "one"
seats: [string]: {duty: "d", reason: "r", host: "h"}
`

func TestTakingASeatOut(t *testing.T) {
	for _, c := range []struct{ heir, before, after string }{
		{"operator", "seats: {a: {}, x: {}, b: {}}\n", "seats: {a: {}, b: {}}\n"},
		{"operator", "seats: {a: {}, x: {}}\n", "seats: {a: {}}\n"},
		{"operator", "seats: a: {}\nseats: \"x\": tier: \"T1\"", "seats: a: {}\n"},
		{"operator", "// About x.\nseats: x: {} // Aside.\n", "// About x.\n// Aside.\n"},
		{"operator", "seats: {\n\tx: {\n\t\ttier: \"T1\"\n\t},\n\ta: {}\n}\nseats: x: model: \"m\"\n", "seats: {\n\ta: {}\n}\n"},
		{"operator", "seats: x: {}\nseats: a: reportsTo: \"x\"\nseats: b: {\n\treportsTo: \"x\"\n}\n", "seats: a: {}\nseats: b: {\n}\n"},
		{"a", "seats: {x: {}, a: {}, b: model: \"x\", c: {reportsTo: \"x\"}}\n", "seats: {a: {}, b: model: \"x\", c: {reportsTo: \"a\"}}\n"},
		{"operator", "seats: {x: {}, a: {}}\nlinks: [\n\t[\"a\", \"x\"],\n]\n", "seats: {a: {}}\nlinks: [\n]\n"},
	} {
		for name, save := range savings {
			got := spec.Rewrite(fstest.MapFS{"roster.cue": {Data: []byte(save(editHead + c.before))}}, plugins, spec.Edit{Seat: "x", Heir: c.heir})
			if _, stays := got.Result.Roster.Seats["x"]; got.Result.Err() != nil || stays || len(got.Files) != 1 {
				t.Errorf("%s, %q: %v", name, c.before, got.Result.Err())
			} else if after := string(got.Files[0].After); after != save(editHead+c.after) {
				t.Errorf("%s: got %q, want %q", name, after, save(editHead+c.after))
			}
		}
	}
}

func TestAddingASeatKeepsTheEncoding(t *testing.T) {
	const before, added = "// Café\n" + editHead, "\nseats: x: {\n\thost:   \"h\"\n\tduty:   \"d\"\n\treason: \"r\"\n}\n"
	for name, save := range savings {
		got := spec.Rewrite(fstest.MapFS{"roster.cue": {Data: []byte(save(before))}}, plugins, spec.Edit{Seat: "x", Add: &spec.Draft{Host: "h", Duty: "d", Reason: "r"}})
		if got.Result.Err() != nil || len(got.Files) != 1 || string(got.Files[0].After) != save(before+added) {
			t.Errorf("%s: got %q: %v", name, got.Files, got.Result.Err())
		}
	}
}

func TestAddedTextStaysText(t *testing.T) {
	for _, duty := range []string{`\(org.name)`, "\"}\nseats: evil: {", "a\r\nb\n\"\"\"\n", "tab\t <&> é \x1b \uFEFF", `#"x"# \`} {
		draft := spec.Draft{Host: "h", Duty: duty, Reason: "r"}
		got := spec.Rewrite(fstest.MapFS{"roster.cue": {Data: []byte(`org: name: "o", hosts: h: plugin: "one"`)}}, plugins, spec.Edit{Seat: "_if", Add: &draft})
		if seats := got.Result.Roster.Seats; len(seats) != 1 || seats["_if"].Duty != duty {
			t.Errorf("%q became %+v: %v", duty, seats, got.Result.Err())
		}
	}
}
