package lab

import (
	"fmt"
	"slices"
	"strings"

	"corpus/internal/squad"
	"corpus/internal/transcript"
	"corpus/reconciler"
	"corpus/spec"
	"corpus/state"
)

// shared returns the held-out cases that another campaign has too, under any name. A prompt
// such as "Review the last commit" tells nothing by itself, so the commit or what is expected must match too.
func (s Spec) shared(other Spec) []string {
	byPrompt := map[string][]spec.Case{}
	for _, theirs := range other.Cases {
		prompt := squad.Fold(theirs.Prompt)
		byPrompt[prompt] = append(byPrompt[prompt], theirs)
	}
	return slices.DeleteFunc(s.cases(true), func(name string) bool {
		ours := s.Cases[name]
		return !slices.ContainsFunc(byPrompt[squad.Fold(ours.Prompt)], func(theirs spec.Case) bool {
			return ours.Commit == theirs.Commit || squad.Fold(ours.Expect) == squad.Fold(theirs.Expect)
		})
	})
}

// checkHeldOut returns an error if a seat can have read one of the held-out cases.
func (s Spec) checkHeldOut(tx *state.Tx, seat string) error {
	const remedy = "hold out new cases in a file from `corpus campaign new`, or write the candidate yourself and use --from"
	if !s.Private {
		return fmt.Errorf("%s can read the held-out cases in %s: %s", seat, s.Source, remedy)
	}
	for _, other := range campaigns(tx) {
		if shared := s.shared(other.Spec); other.ID != s.ID && len(shared) > 0 {
			return fmt.Errorf("%s can read the case %s in the records of campaign %s: %s", seat, shared[0], reconciler.Short(other.ID), remedy)
		}
	}
	return nil
}

// withoutCases leaves out the recorded turns that have been made into held-out cases.
func (s Spec) withoutCases(turns []Turn) []Turn {
	return slices.DeleteFunc(slices.Clone(turns), func(t Turn) bool {
		return slices.ContainsFunc(s.cases(true), func(name string) bool {
			prompt := s.Cases[name].Prompt
			return squad.Fold(transcript.Fold(prompt)) == squad.Fold(t.Prompt) ||
				slices.ContainsFunc(passages(t.Prompt), func(passage string) bool { return strings.Contains(squad.Fold(prompt), passage) })
		})
	})
}

// leaks returns a blocker for each held-out case that the candidate quotes, where the
// words cannot have come from what its drafter was shown.
func (c campaign) leaks(tx *state.Tx) (blockers []string) {
	baseline, candidate := tx.Revision(c.Baseline).Files, tx.Revision(c.candidate.Digest).Files
	var shown, written strings.Builder
	shown.WriteString(squad.Fold(c.draftTask(analyses.Get(tx, c.ID, ""))))
	for _, name := range c.candidate.Changed {
		shown.WriteString(squad.Fold(baseline.Text(name)))
		written.WriteString(squad.Fold(candidate.Text(name)))
	}
	leaked := func(passage string) bool {
		return strings.Contains(written.String(), passage) && !strings.Contains(shown.String(), passage)
	}
	for _, name := range c.cases(true) {
		if slices.ContainsFunc(slices.Concat(passages(c.Cases[name].Prompt), passages(c.Cases[name].Expect)), leaked) {
			blockers = append(blockers, "the candidate quotes the held-out case "+name)
		}
	}
	return blockers
}

// passages returns the runs of words in a text that are too long to recur by chance, folded.
func passages(text string) (found []string) {
	const words, letters = 8, 24
	all := strings.Fields(text)
	for start := range max(len(all)-words, 0) + 1 {
		if passage := squad.Fold(strings.Join(all[start:min(start+words, len(all))], "")); len(passage) >= letters {
			found = append(found, passage)
		}
	}
	return found
}

// earlier returns the squad's other campaigns that have tried one of these held-out
// cases. One that was abandoned counts too.
func (c campaign) earlier(tx *state.Tx) []Attempt {
	attempts := []Attempt{}
	if c.sealed != nil {
		return append(attempts, c.sealed.Earlier...)
	}
	for _, other := range specs.All(tx, "") {
		if other.ID == c.ID || other.Squad != c.Squad || tx.ThreadSpend(other.thread()+"/trial").Turns == 0 {
			continue
		}
		attempt := Attempt{Campaign: other.ID, Shared: len(c.shared(other))}
		if ended := recommendations.Get(tx, other.ID, ""); ended != nil {
			attempt.Verdict = ended.Verdict
		}
		if attempt.Shared > 0 {
			attempts = append(attempts, attempt)
		}
	}
	return attempts
}
