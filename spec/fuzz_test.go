package spec

import (
	"io/fs"
	"strings"
	"testing"
	"testing/fstest"

	"cuelang.org/go/cue/parser"
	"golang.org/x/text/encoding/unicode"

	"corpus/plugins/hostpb"
)

// Whatever parses before a seat is taken out still parses afterwards.
func FuzzTakeOut(f *testing.F) {
	f.Add("seats: {a: reportsTo: \"x\", x: {}}\nlinks: [[\"x\", \"a\"]]\nrooms: r: [\"x\", \"x\"]\n", true)
	f.Add("// About x.\r\nseats: x: {\r\n}\r\n\r\nif true {seats: b: {reportsTo: \"x\"}}", false)
	f.Add("seats: x: {}\r, a: 1", false)
	f.Fuzz(func(t *testing.T, source string, toOperator bool) {
		heir := map[bool]string{true: Operator, false: "h"}[toOperator]
		edited, err := takeOut(MainFile, []byte(source), "x", heir)
		if err != nil {
			return
		}
		if _, err := parser.ParseFile(MainFile, edited); err != nil {
			t.Errorf("%q became %q: %v", source, edited, err)
		}
	})
}

// A roster either has a mistake that is put in words, or seats that can be run.
func FuzzLoad(f *testing.F) {
	const head = "org: name: \"o\"\nhosts: h: plugin: \"p\"\nseats: [string]: {duty: \"d\", reason: \"r\", host: \"h\"}\n"
	f.Add(head + `seats: {a: {role: "watch", cron: "0 7 * * MON", owns: ["docs/"], budget: {tokens: 1M, per: "week"}}, b: reportsTo: "a"}`)
	f.Add(head + `seats: a: {residency: "on-wake", wake: paths: ["**/*.go"], timeout: "90s"}, links: [["a", "b"]], rooms: r: ["a"]`)
	f.Add(head + `seats: a: {}, obligations: x: {seat: "a", what: "w", doneWhen: "d", due: "2027-03-01", needs: ["x"]}`)
	f.Add(head + `goals: g: {title: "t", doneWhen: "d", blueprints: b: {title: "t", parts: p: {title: "t", request: {doneWhen: "d", scope: ["a.go#A"]}}}}`)
	plugins := func(string) (Plugin, error) {
		return Plugin{Description: &hostpb.Description{Capabilities: &hostpb.Capabilities{Tokens: true, Cost: true, Model: true}}}, nil
	}
	f.Fuzz(func(t *testing.T, source string) {
		result := Load(fstest.MapFS{MainFile: {Data: []byte(source)}}, plugins)
		for _, d := range result.Diagnostics {
			if d.Message == "" {
				t.Errorf("%q has a mistake with no words", source)
			}
		}
		for name, seat := range result.Roster.Seats {
			if _, hosted := result.Roster.Hosts[seat.Host]; result.Err() == nil && (!ValidName(name) || !hosted || seat.Timeout <= 0) {
				t.Errorf("%q yields the seat %q: %+v", source, name, seat)
			}
		}
	})
}

// No scope reaches out of the repository, or into git's folder.
func FuzzScope(f *testing.F) {
	for _, entry := range []string{"a.go#A", "README.md## Use", "docs/", "src/**/*.{c,h}", "../x", "a/../.GIT/hooks", "#"} {
		f.Add(entry)
	}
	f.Fuzz(func(t *testing.T, entry string) {
		scope, err := ParseScope([]string{entry})
		if err == nil && (!fs.ValidPath(scope[0].Path) || strings.EqualFold(strings.Split(scope[0].Path, "/")[0], ".git")) {
			t.Errorf("%q is read as %+v", entry, scope[0])
		}
	})
}

// A duration that has been read is stored as text, and must come back the same.
func FuzzDuration(f *testing.F) {
	for _, text := range []string{"90s", "1.5h", "7d", "2w3d", "300ms", "0s", "99999999w"} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		var read, again Duration
		if read.UnmarshalText([]byte(text)) != nil || read < 0 {
			return
		}
		if err := again.UnmarshalText([]byte(read.String())); err != nil || again != read {
			t.Errorf("%q is stored as %q, which is %d: %v", text, read, again, err)
		}
	})
}

// A text reads the same in UTF-16 as in UTF-8, and has no carriage return left.
func FuzzText(f *testing.F) {
	f.Add("a\r\nb\r\r\n\U0001F600")
	f.Fuzz(func(t *testing.T, text string) {
		text = strings.ToValidUTF8(text, "")
		wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().Bytes([]byte(text))
		if err != nil {
			t.Fatal(err)
		}
		want, _ := Text([]byte("\uFEFF" + text))
		if got, err := Text(wide); err != nil || string(got) != string(want) || strings.Contains(string(got), "\r") {
			t.Errorf("%q is read as %q and as %q: %v", text, want, got, err)
		}
	})
}
