package main

import (
	"io"
	"math/rand/v2"
	"strings"
	"testing"
	"unicode/utf8"

	"corpus/plugins/host"
	"corpus/plugins/hostpb"
)

// However the output is cut into reads, the text and the control lines come out the same.
func TestOutputInAnyPieces(t *testing.T) {
	const usage = `{"corpus":"usage","tokens":5}`
	long := "{" + strings.Repeat("é", maxControlLine) + usage + "\n"
	text := "héllo " + usage + "\n{\"corpus\":\"other\"}\n\n  \n" + long
	output := usage + "\r\n" + text + ` { "corpus": "done" }` + "\n" + `{"corpus":"usage","usd":-1}` + "\n" + usage
	for seed := range uint64(200) {
		random := rand.New(rand.NewPCG(seed, 0))
		var pieces []io.Reader
		for rest := output; rest != ""; {
			n := min(len(rest), 1+random.IntN(1<<random.IntN(12)))
			pieces, rest = append(pieces, strings.NewReader(rest[:n])), rest[n:]
		}
		var got strings.Builder
		var tokens int64
		var ends []error
		readOutput(io.MultiReader(pieces...), host.NewOutput(func(e *hostpb.Event) {
			got.WriteString(e.GetText())
			tokens += e.GetUsage().GetInput()
		}), func(end error) { ends = append(ends, end) })
		if got.String() != text || tokens != 10 || len(ends) != 2 || ends[0] != nil || ends[1] == nil {
			t.Fatalf("seed %d: text %.80q, %d tokens, ends %v", seed, got.String(), tokens, ends)
		}
	}
}

// Output without a control line reaches the transcript whole, wherever it is cut.
func FuzzOutput(f *testing.F) {
	f.Add("{\n é {\"a\":1}\r\n{", 4)
	f.Fuzz(func(t *testing.T, output string, cut int) {
		cut = min(max(cut, 0), len(output))
		var got strings.Builder
		out := host.NewOutput(func(e *hostpb.Event) { got.WriteString(e.GetText()) })
		readOutput(io.MultiReader(strings.NewReader(output[:cut]), strings.NewReader(output[cut:])), out, func(error) {})
		if utf8.ValidString(output) && !strings.Contains(output, `"corpus"`) && got.String() != output {
			t.Errorf("%q became %q", output, got.String())
		}
	})
}
