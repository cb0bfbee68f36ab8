package spec_test

import (
	"strings"
	"testing"
	"testing/fstest"
	"time"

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
		for name, save := range map[string]func(string) string{
			"LF":           func(text string) string { return editHead + text },
			"BOM and CRLF": func(text string) string { return "\uFEFF" + strings.ReplaceAll(editHead+text, "\n", "\r\n") },
		} {
			got := spec.Rewrite(fstest.MapFS{"roster.cue": {Data: []byte(save(c.before))}}, plugins, spec.Edit{Seat: "x", Heir: c.heir})
			if _, stays := got.Result.Roster.Seats["x"]; got.Result.Err() != nil || stays || len(got.Files) != 1 {
				t.Errorf("%s, %q: %v", name, c.before, got.Result.Err())
			} else if after := string(got.Files[0].After); after != save(c.after) {
				t.Errorf("%s: got %q, want %q", name, after, save(c.after))
			}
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

// Periods tile time, also where clocks change at midnight or the offset is odd.
func TestWindowsTile(t *testing.T) {
	for _, name := range []string{"Europe/Berlin", "America/Santiago", "America/Havana", "Asia/Kathmandu"} {
		zone, err := time.LoadLocation(name)
		if err != nil {
			t.Fatal(err)
		}
		for _, period := range spec.Periods() {
			w := period.Window(time.Date(2026, time.January, 1, 0, 0, 0, 0, zone))
			for time.UnixMilli(w.End).Year() < 2027 {
				next := period.Window(time.UnixMilli(w.End).In(zone))
				if next.Start != w.End || next.End <= next.Start || period.Before(next, zone) != w {
					t.Fatalf("%s, by the %s: %v is followed by %v", name, period, w, next)
				}
				w = next
			}
		}
	}
}
