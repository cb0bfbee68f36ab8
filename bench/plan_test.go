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

// planner is a tool that plans and applies one file, and the times that it has taken.
type planner struct {
	tool, yes, file, content        string
	firstPlan, firstApply, noChange []time.Duration
}

func (p *planner) project(b *testing.B) *testkit.Org {
	b.Helper()
	o := testkit.New(b)
	o.Env = append(o.Env, "CHECKPOINT_DISABLE=1")
	o.Write(p.file, p.content)
	return o
}

// round takes a new project through its first plan and apply, and some plans more.
func (p *planner) round(b *testing.B) {
	b.Helper()
	o := p.project(b)
	p.firstPlan = append(p.firstPlan, run(b, o.Command(p.tool, "plan")))
	p.firstApply = append(p.firstApply, run(b, o.Command(p.tool, "apply", p.yes)))
	for range 5 {
		p.noChange = append(p.noChange, run(b, o.Command(p.tool, "plan")))
	}
}

func (p *planner) memory(b *testing.B) float64 {
	b.Helper()
	o := p.project(b)
	return max(peakMB(b, o, p.tool, "plan"), peakMB(b, o, p.tool, "apply", p.yes), peakMB(b, o, p.tool, "plan"))
}

// BenchmarkPlan times plans and a first apply, beside OpenTofu if tofu is on PATH. The
// two take turns, so that a machine that slows down slows both.
func BenchmarkPlan(b *testing.B) {
	_, noTofu := exec.LookPath("tofu")
	for _, n := range []int{10, 100, 1000} {
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			ours := &planner{tool: "corpus", yes: "--yes", file: "roster.cue", content: roster(n, shell)}
			theirs := &planner{tool: "tofu", yes: "-auto-approve", file: "main.tf", content: resources(n)}
			for range max(3, min(21, 2100/n)) {
				if ours.round(b); noTofu == nil {
					theirs.round(b)
				}
			}
			report(b, middle(ours.firstPlan), "first-plan-ms")
			report(b, middle(ours.firstApply), "first-apply-ms")
			report(b, middle(ours.noChange), "no-change-ms")
			if noTofu != nil {
				b.Log("tofu is not on PATH, so there is no comparison")
				return
			}
			report(b, middle(theirs.firstPlan)/middle(ours.firstPlan), "first-plan-x")
			report(b, middle(theirs.firstApply)/middle(ours.firstApply), "first-apply-x")
			report(b, middle(theirs.noChange)/middle(ours.noChange), "no-change-x")
			report(b, ours.memory(b)/theirs.memory(b), "memory-share")
		})
	}
}
