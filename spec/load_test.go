package spec_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/rogpeppe/go-internal/txtar"
	"golang.org/x/text/encoding/unicode"

	"corpus/plugins/hostpb"
	"corpus/spec"
)

func plugins(name string) (spec.Plugin, error) {
	switch name {
	case "exec":
		command := &hostpb.Option{Name: "command", Type: hostpb.Option_STRINGS, Required: true, Help: "the command"}
		return spec.Plugin{Description: &hostpb.Description{Capabilities: &hostpb.Capabilities{Cost: true}, Options: []*hostpb.Option{command, {Name: "mode", Choices: []string{"fast", "slow"}}}}}, nil
	case "one", "other":
		return spec.Plugin{Description: &hostpb.Description{Family: name, Capabilities: &hostpb.Capabilities{Tokens: true, Model: true, Tools: true}}}, nil
	case "mute":
		return spec.Plugin{Description: &hostpb.Description{}}, nil
	case "vague":
		return spec.Plugin{Checksum: "abc", Description: &hostpb.Description{Capabilities: &hostpb.Capabilities{Tokens: true, Model: true}}}, nil
	}
	return spec.Plugin{}, errors.New("no such plugin")
}

func load(source string) spec.Result {
	return spec.Load(fstest.MapFS{"roster.cue": {Data: []byte(source)}}, plugins)
}

// TestDiagnostics loads each archive in testdata and compares the diagnostics with
// the archive's comment. UPDATE=1 rewrites the comments.
func TestDiagnostics(t *testing.T) {
	names, err := filepath.Glob("testdata/*.txtar")
	if err != nil || len(names) == 0 {
		t.Fatalf("no archives: %v", err)
	}
	for _, name := range names {
		t.Run(filepath.Base(name), func(t *testing.T) {
			archive, err := txtar.ParseFile(name)
			if err != nil {
				t.Fatal(err)
			}
			fsys := fstest.MapFS{}
			for _, file := range archive.Files {
				fsys[file.Name] = &fstest.MapFile{Data: file.Data}
			}
			got := spec.Load(fsys, plugins).Diagnostics.Error() + "\n"
			if os.Getenv("UPDATE") != "" {
				archive.Comment = []byte(got)
				if err := os.WriteFile(name, txtar.Format(archive), 0o600); err != nil {
					t.Fatal(err)
				}
			}
			if got != string(archive.Comment) {
				t.Errorf("got:\n%swant:\n%s", got, archive.Comment)
			}
		})
	}
}

const sample = `import "strings"

#Worker: {tier: *"T3" | "T4", host: "sh", reason: "r", ...}
org: name: "démo"
hosts: sh: {plugin: "exec", options: {command: ["host"], mode: "slow"}, tiers: T3: "small"}
groups: g: options: command: ["group"]
for name in ["a", "b", "c"] {
	seats: (name): #Worker & {duty: """
		\(strings.ToUpper(name))
		works
		"""}
}
seats: b: group: "g"
seats: c: {group: "g", options: command: ["seat"], owns: ["./docs/"]}
links: [["a", "c"]]
`

func TestResolution(t *testing.T) {
	result := load(sample)
	if err := result.Err(); err != nil {
		t.Fatal(err)
	}
	for name, want := range map[string]string{"a": `["host"]`, "b": `["group"]`, "c": `["seat"]`} {
		seat := result.Roster.Seats[name]
		if got := string(seat.Options["command"]); got != want || string(seat.Options["mode"]) != `"slow"` {
			t.Errorf("seat %s has options %s, want the command %s and the host's mode", name, seat.Options, want)
		}
	}
	c := result.Roster.Seats["c"]
	got := fmt.Sprintln(c.Duty, c.Tier, c.Model, c.Residency, c.Timeout, c.Owns, c.Links, c.Tools, result.Roster.Org.MaxSeats)
	if want := "C\nworks T3 small on-demand 30m [docs] [a] [read edit shell] 12\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestRoleDefaults(t *testing.T) {
	for role, want := range map[string]string{
		"main": "T1 resident", "liaison": "T1 resident", "scribe": "T4 on-wake", "architect": "T1 on-demand",
		"builder": "T2 on-demand", "reviewer": "T1 on-demand", "verifier": "T2 on-demand",
		"librarian": "T3 on-wake", "watch": "T4 scheduled",
	} {
		seat := load(`org: name: "o", hosts: h: plugin: "one", seats: s: {duty: "d", reason: "r", host: "h", role: "` + role + `"}`).Roster.Seats["s"]
		if got := fmt.Sprint(seat.Tier, " ", seat.Residency); got != want {
			t.Errorf("%s: got %s, want %s", role, got, want)
		}
	}
}

// savings are the ways in which editors save a text.
var savings = map[string]func(string) string{
	"LF":                func(text string) string { return text },
	"CR":                func(text string) string { return strings.ReplaceAll(text, "\n", "\r") },
	"BOM and CRLF":      func(text string) string { return "\uFEFF" + strings.ReplaceAll(text, "\n", "\r\n") },
	"UTF-16BE":          func(text string) string { return wide(unicode.BigEndian, text) },
	"UTF-16LE and CRLF": func(text string) string { return wide(unicode.LittleEndian, strings.ReplaceAll(text, "\n", "\r\n")) },
}

func wide(order unicode.Endianness, text string) string {
	encoded, _ := unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(text) // Any text can be encoded.
	return encoded
}

func TestEncodingsReadTheSame(t *testing.T) {
	want := load(sample)
	for name, save := range savings {
		if got := load(save(sample)); !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %+v", name, got)
		}
	}
}

func TestLimits(t *testing.T) {
	for want, source := range map[string]string{
		"larger than the limit of 8 MiB": strings.Repeat("// padding\n", spec.MaxFileSize/10),
		"the limit is 10000":             "import \"list\"\nseats: {for i in list.Range(0, 10001, 1) {\"s\\(i)\": {}}}",
		"nesting":                        "x: " + strings.Repeat("[", 200_000),
	} {
		if err := load(source).Err(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %.200v, want %q", err, want)
		}
	}
}

func BenchmarkLoad(b *testing.B) {
	for _, n := range []int{10, 100, 1000} {
		source := "org: {name: \"o\", maxSeats: 1000}\nhosts: sh: plugin: \"exec\"\n"
		for i := range n {
			source += fmt.Sprintf("seats: s%d: {duty: \"duty %[1]d\", reason: \"reason %[1]d\", host: \"sh\", options: command: [\"echo\", \"%[1]d\"]}\n", i)
		}
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			for b.Loop() {
				if err := load(source).Err(); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
