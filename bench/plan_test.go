package bench

import (
	"fmt"
	"os/exec"
	"strings"
	"testing"
	"time"

	"corpus/internal/testkit"
)

func resources(n int) string {
	var text strings.Builder
	for i := range n {
		fmt.Fprintf(&text, "resource \"terraform_data\" \"s%d\" {\n  input = { duty = \"Duty %[1]d.\", reason = \"Reason %[1]d.\", host = \"local\", command = [\"sh\"] }\n}\n", i)
	}
	return text.String()
}

// figures are one tool's times in milliseconds, and its peak memory in megabytes.
type figures struct{ firstPlan, firstApply, noChange, memory float64 }

func measure(b *testing.B, n int, file, content, tool, yes string) (f figures) {
	b.Helper()
	var o *testkit.Org
	command := func(args ...string) time.Duration { return run(b, o.Command(tool, args...)) }
	var fresh []*testkit.Org
	begin := func() {
		o = testkit.New(b)
		o.Env = append(o.Env, "CHECKPOINT_DISABLE=1")
		o.Write(file, content)
	}
	begin()
	f.memory = max(peakMB(b, o, tool, "plan"), peakMB(b, o, tool, "apply", yes), peakMB(b, o, tool, "plan"))
	rounds := max(3, min(15, 1000/n))
	f.firstPlan = median(rounds, func() time.Duration {
		begin()
		fresh = append(fresh, o)
		return command("plan")
	})
	f.firstApply = median(rounds, func() time.Duration {
		o, fresh = fresh[0], fresh[1:]
		return command("apply", yes)
	})
	f.noChange = median(max(5, min(31, 3000/n)), func() time.Duration { return command("plan") })
	return f
}

// BenchmarkPlan times plans and a first apply, beside OpenTofu if tofu is on PATH.
func BenchmarkPlan(b *testing.B) {
	for _, n := range []int{10, 100, 1000} {
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			ours := measure(b, n, "roster.cue", roster(n, shell), "corpus", "--yes")
			report(b, ours.firstPlan, "first-plan-ms")
			report(b, ours.firstApply, "first-apply-ms")
			report(b, ours.noChange, "no-change-ms")
			if _, err := exec.LookPath("tofu"); err != nil {
				b.Log("tofu is not on PATH, so there is no comparison")
				return
			}
			theirs := measure(b, n, "main.tf", resources(n), "tofu", "-auto-approve")
			report(b, theirs.firstPlan/ours.firstPlan, "first-plan-x")
			report(b, theirs.firstApply/ours.firstApply, "first-apply-x")
			report(b, theirs.noChange/ours.noChange, "no-change-x")
			report(b, ours.memory/theirs.memory, "memory-share")
		})
	}
}
