package work

import (
	"fmt"
	"strings"

	"corpus/reconciler"
	"corpus/state"
)

// terms returns the contract as a seat reads it. Every prompt carries all of it, as
// not every host can resume a conversation.
func terms(job state.Job, r state.Request) string {
	var b strings.Builder
	fmt.Fprintf(&b, "Request %s, revision %d, from %s:\n\n%s\n\n", r.ID, r.Revision, r.By, reconciler.Quote(strings.TrimSpace(r.Title+"\n\n"+r.Text)))
	fmt.Fprintf(&b, "It is done when:\n\n%s\n\n", reconciler.Quote(r.DoneWhen))
	if entries := scopeOf(job, r); len(entries) > 0 {
		fmt.Fprintf(&b, "Only this may change (FILE#NAME is one declaration or heading):\n\n%s\n\n", reconciler.Quote(strings.Join(entries, "\n")))
	}
	return b.String()
}

func makerPrompt(job state.Job, r state.Request, checks []string) string {
	var b strings.Builder
	fmt.Fprintf(&b, "You are the maker in job %s. Your working folder is the job's own git tree, begun at %s. Make the change there. ", job.ID, short(job.Base))
	fmt.Fprintf(&b, "When your turn ends, corpus seals whatever the tree holds, committed or not, and %s reviews it. ", job.Eyes)
	fmt.Fprintf(&b, "If it cannot be done as asked, change nothing and tell %s why.\n\n%s", job.Coordinator, terms(job, r))
	if len(checks) > 0 {
		fmt.Fprintf(&b, "These must pass, so run them first:\n\n%s\n\n", reconciler.Quote(strings.Join(checks, "\n")))
	}
	return strings.TrimSpace(b.String()+job.Facts) + "\n"
}

// faultFacts tells a maker why its candidate went to no review.
func faultFacts(c state.Sealed, turn state.Message) string {
	facts := fmt.Sprintf("Candidate %s went to no review, because:\n\n%s%s", short(c.Commit), reconciler.Quote(c.Fault), outputs(c.Checks))
	if turn.Error != "" {
		facts += "\n\nThe maker's turn had failed:\n\n" + reconciler.Quote(turn.Error)
	}
	return facts
}

func reviewerPrompt(job state.Job, r state.Request, c state.Sealed) string {
	var b strings.Builder
	fmt.Fprintf(&b, "You are the reviewer in job %s. Your working folder holds exactly the candidate, %s, and you cannot change it. ", job.ID, c.Commit)
	fmt.Fprintf(&b, "`git diff %s HEAD` shows the change, which %s made. Judge it against the request.\n\n", short(job.Base), c.Maker)
	b.WriteString("Before your turn ends, give your verdict with the `verdict` tool, or with `corpus verdict pass|amend|fail TEXT`. ")
	b.WriteString("Give amend for what the maker can put right, with all that it needs to know; give fail if the request itself needs rethinking. ")
	fmt.Fprintf(&b, "Words in your answer are not a verdict.\n\n%sThe files that changed:\n\n%s\n", terms(job, r), reconciler.Quote(some(c.Changed)))
	if len(c.Checks) == 0 {
		b.WriteString("\nNo check is declared, so nothing has been run on it.\n")
	}
	for _, check := range c.Checks {
		fmt.Fprintf(&b, "\nThis passed on it:\n\n%s\n", reconciler.Quote(check.Command))
	}
	return b.String()
}

// commitMessage names the request and its makers in trailers, followed by any others.
func commitMessage(job state.Job, r state.Request, makers []string, trailers ...string) string {
	lines := []string{"Corpus-Request: " + r.ID, "Corpus-Job: " + job.ID}
	for _, maker := range makers {
		lines = append(lines, "Corpus-Maker: "+maker)
	}
	// Indented, the request's own words cannot pass for a trailer or for the start of a patch.
	body := strings.ReplaceAll(strings.ReplaceAll(strings.TrimSpace(r.DoneWhen), "\r", ""), "\n", "\n  ")
	return fmt.Sprintf("%s\n\nDone when: %s\n\n%s\n", strings.TrimSpace(r.Title), body, strings.Join(append(lines, trailers...), "\n"))
}
