package work

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"corpus/internal/budget"
	"corpus/internal/plain"
	"corpus/reconciler"
	"corpus/state"
)

// page builds Markdown. Whatever someone else wrote is quoted or kept to one line, so
// it cannot pass for a further record.
type page struct {
	strings.Builder
	// private adds what commands printed, which may hold secrets or local paths.
	private bool
}

func (p *page) heading(level int, text string) {
	fmt.Fprintf(p, "\n%s %s\n\n", strings.Repeat("#", level), text)
}

func (p *page) item(depth int, format string, args ...any) {
	fmt.Fprintf(p, "%s- %s\n", strings.Repeat("  ", depth), plain.Line(fmt.Sprintf(format, args...)))
}

func (p *page) quote(depth int, text string) {
	if strings.TrimSpace(text) == "" {
		return
	}
	for line := range strings.Lines(reconciler.Quote(text) + "\n") {
		p.WriteString(strings.Repeat("  ", depth) + line)
	}
}

func (p *page) output(depth int, text string) {
	if p.private {
		p.quote(depth, text)
	}
}

func (p *page) text() string { return strings.TrimLeft(p.String(), "\n") }

// Text returns the story as Markdown.
func (s Story) Text() string {
	if s.Outline == nil {
		return s.Requests[0].Text(true)
	}
	p := &page{private: true}
	p.heading(1, fmt.Sprintf("%s: %s", s.ID, s.Outline.Title))
	p.outline(0, *s.Outline)
	if s.DoneWhen != "" {
		p.item(0, "Done when:")
		p.quote(1, s.DoneWhen)
	}
	if a := s.Acceptance; a != nil {
		p.item(0, "Accepted by the operator on %s; parts not landed then: %s.", a.At.Format(time.DateOnly), cmp.Or(some(a.Unlanded), "none"))
		p.quote(1, a.Evidence)
	}
	for _, request := range s.Requests {
		p.request(2, request)
	}
	p.ending(2, s.Findings, s.Cost, s.Gaps)
	return p.text()
}

func (p *page) outline(depth int, o Outline) {
	p.item(depth, "%s %s (%s): %s", o.Kind, o.ID, o.Status, o.Title)
	for _, next := range o.Below {
		p.outline(depth+1, next)
	}
}

// Text returns the story as Markdown. Unless it is to stay private, it leaves out what commands printed.
func (s RequestStory) Text(private bool) string {
	p := &page{private: private}
	p.request(1, s)
	return p.text()
}

func (p *page) request(level int, s RequestStory) {
	p.heading(level, fmt.Sprintf("%s: %s", s.ID, s.Title))
	p.item(0, "It is %s. It was asked for by %s.", s.Status, s.Author)
	for _, c := range s.Revisions {
		p.item(0, "Revision %d, by %s on %s: %s", c.Revision, c.By, c.At.Format(time.DateOnly), c.Title)
		p.quote(1, c.Text)
		p.item(1, "Done when:")
		p.quote(2, c.DoneWhen)
		p.item(1, "Scope: %s", cmp.Or(strings.Join(c.Scope, ", "), "whatever it touches"))
		for _, command := range c.Checks {
			p.item(1, "Check: `%s`", command)
		}
	}
	for _, job := range s.Jobs {
		p.heading(level+1, fmt.Sprintf("Job %s, %s", job.ID, job.Phase))
		p.job(job)
	}
	p.ending(level+1, s.Findings, s.Cost, s.Gaps)
}

func (p *page) job(job JobStory) {
	p.item(0, "Begun at %s on %s, for %s.", short(job.Base), job.Began.UTC().Format(time.DateOnly), job.Coordinator)
	if len(job.Widened) > 0 {
		p.item(0, "Its scope was widened by %s.", some(job.Widened))
	}
	for _, attempt := range job.Attempts {
		p.item(0, "Attempt %d by %s, on revision %d: %s. Run: %s %s", attempt.N, attempt.Seat, attempt.Revision, attempt.Status, cmp.Or(attempt.Run, "none"), attempt.Model)
		p.output(1, attempt.Error)
		for _, c := range job.Candidates {
			if c.Attempt == attempt.N {
				p.candidate(c, job.Reviews)
			}
		}
	}
	for _, l := range job.Landings {
		p.item(0, "Landing by %s on %s: %s.", l.By, strings.TrimPrefix(l.Remote+"/"+l.Branch, "/"), l.Status)
		if l.Commit != "" {
			p.item(1, "Commit %s on top of %s. %s", short(l.Commit), short(l.Onto), l.Head)
		}
		p.checks(1, l.Checks)
		p.output(1, l.Note)
	}
	if job.Note != "" && p.private {
		p.item(0, "It is %s:", job.Phase)
		p.quote(1, job.Note)
	}
}

func (p *page) candidate(c state.Sealed, reviews []state.Review) {
	p.item(1, "Candidate %s (%s) changes %s.", short(c.Commit), c.Ref, cmp.Or(some(c.Changed), "nothing"))
	p.checks(2, c.Checks)
	if c.Fault != "" {
		p.item(2, "Not reviewed: %s.", c.Fault)
	}
	for _, review := range reviews {
		if review.Candidate == c.N {
			p.item(2, "Review by %s, against revision %d: %s.", review.Seat, review.Revision, cmp.Or(review.Verdict, "no verdict"))
			p.quote(3, review.Text)
		}
	}
}

func (p *page) checks(depth int, checks []state.Check) {
	for _, check := range checks {
		p.item(depth, "`%s`: %s.", check.Command, cmp.Or(check.Failure, "passed"))
		p.output(depth+1, check.Output)
	}
}

func (p *page) ending(level int, findings []state.Finding, cost state.Spend, gaps []string) {
	if len(findings) > 0 {
		p.heading(level, "Findings")
	}
	for _, f := range findings {
		p.item(0, "%s, by %s on %s:", f.ID, f.Author, f.At.UTC().Format(time.DateOnly))
		p.quote(1, f.Text)
		for _, correction := range f.Corrections {
			p.item(1, "Corrected by %s in %s:", correction.Author, correction.ID)
			p.quote(2, correction.Text)
		}
	}
	p.heading(level, "Cost")
	p.item(0, "Dollars: %s. Tokens: %d. Turns: %d.", strings.TrimPrefix(budget.Dollars(cost), "$"), cost.Tokens, cost.Turns)
	if len(gaps) > 0 {
		p.heading(level, "Gaps")
	}
	for _, gap := range gaps {
		p.item(0, "%s", gap)
	}
}
