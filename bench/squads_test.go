package bench

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"corpus/internal/testkit"
	"corpus/spec"
	"corpus/squads"
)

// BenchmarkSquads times plans with 100 squads, each a variant of the shipped review squad.
func BenchmarkSquads(b *testing.B) {
	const n = 100
	files, err := spec.ReadTree(squads.FS, "review")
	if err != nil {
		b.Fatal(err)
	}
	o, declared := testkit.New(b), roster(10, shell)
	for i := range n {
		name := fmt.Sprint("q", i)
		declared += fmt.Sprintf("squads: %s: {}\n", name)
		for file := range files {
			o.Write(spec.SquadDir(name)+"/"+file, strings.Replace(files.Text(file), `"review"`, `"`+name+`"`, 1)+"// "+name+"\n")
		}
	}
	o.Write("roster.cue", declared)
	report(b, median(1, func() time.Duration { return run(b, o.Command("corpus", "apply", "--yes")) }), "first-apply-ms")
	report(b, median(21, func() time.Duration { return run(b, o.Command("corpus", "plan", "--check")) }), "no-change-ms")
	edits := 0
	report(b, median(21, func() time.Duration {
		edits++
		o.Write("squads/q0/lead.md", fmt.Sprint("Edit ", edits))
		return run(b, o.Command("corpus", "plan"))
	}), "one-edit-ms")
}
