package handoff

import (
	"slices"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"pgregory.net/rapid"

	"corpus/state"
)

func TestABriefingIsBounded(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(t *rapid.T) {
		name := strings.Repeat("n", 64)
		long := func(label string) string {
			return strings.Repeat(rapid.SampledFrom([]string{"x", "𝄞", "\xff", "\x00", "a\n"}).Draw(t, label), rapid.SampledFrom([]int{0, 7, 20_000}).Draw(t, "length"))
		}
		pin := state.Pin{ID: "p-12345678", Author: name, Text: strings.Repeat("p", MaxPin)}
		b := Briefing{
			Seat: name, Now: time.Unix(2, 0), Pins: slices.Repeat([]state.Pin{pin}, MaxPins),
			Lost: state.Holder{ID: 1, Ending: strings.Repeat("e", 100)}, Transcript: strings.Repeat("/", 500),
			Obligations: slices.Repeat([]state.Obligation{{ID: name, What: long("what"), DoneWhen: long("done"), Needs: []string{long("needs")}, Carrier: name}}, listed),
			Messages:    slices.Repeat([]state.Message{{Sender: name, Text: long("message")}}, listed),
		}
		for range rapid.IntRange(0, maxBatons+1).Draw(t, "batons") {
			b.Batons = append(b.Batons, Baton{state.Handoff{ID: "h-12345678", Author: name}, state.Readable([]byte(long("baton")))})
		}
		text := b.String()
		if len(text) > MaxBriefing || !utf8.ValidString(text) || strings.Count(text, pin.Text) != MaxPins || strings.Count(text, "More are left out") != 2 {
			t.Fatalf("the briefing has %d bytes:\n%.2000s", len(text), text)
		}
	})
}

func TestDropped(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		previous, next string
		want           []string
	}{
		"reordered":     {"Mend the roof.\nPaint the door.\n", "paint the door, then mend the roof", nil},
		"BOM and CRLF":  {"\ufeffMend the roof.\r\n\r\n---\r\n", "Mend the roof.\n", nil},
		"UTF-16":        {"\xff\xfeM\x00e\x00n\x00d\x00", "", []string{"Mend"}},
		"a line goes":   {"Mend the roof.\nRestart the boiler first.\n", "Mend the roof.", []string{"Restart the boiler first."}},
		"only an id":    {"The review of o-12ab is with Ann.", "The review is with Ann.", []string{"The review of o-12ab is with Ann."}},
		"only its flag": {"Run the import with --force.", "Run the import with care.", []string{"Run the import with --force."}},
	} {
		if got := Dropped(state.Readable([]byte(c.previous)), c.next); !slices.Equal(got, c.want) {
			t.Errorf("%s: dropped %q, want %q", name, got, c.want)
		}
	}
}

// A baton that keeps all of the last one has dropped nothing.
func FuzzDropped(f *testing.F) {
	f.Add("Fix r-12ab in a/b.go\r\n--force is unsafe.\n", "More.")
	f.Fuzz(func(t *testing.T, previous, more string) {
		if dropped := Dropped(previous, more+"\n"+previous); len(dropped) > 0 {
			t.Errorf("%q has lost %q", previous, dropped)
		}
	})
}
