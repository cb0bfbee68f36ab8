package cli

import (
	"fmt"
	"strings"

	"corpus/internal/fielddiff"
	"corpus/internal/term"
	"corpus/reconciler"
	"corpus/state"
)

// mark returns the sign and style of an effect.
func mark(effect reconciler.Effect) (string, term.Style) {
	switch effect {
	case reconciler.Adds:
		return "+", term.Good
	case reconciler.Removes:
		return "-", term.Bad
	default:
		return "~", term.Warn
	}
}

func (a *app) printPlan(v *reconciler.Review) {
	totals := map[reconciler.Effect]int{}
	for _, action := range v.Actions {
		if a.printAction(action); !action.Kind.Suggested() {
			totals[action.Kind.Effect()]++
		}
	}
	if n := len(v.Suggestions()); n > 0 {
		a.out.Printf(term.Warn, "%s for you to decide: `corpus confirm` its own id, or say no with `corpus keep` or `corpus decline`.\n", count(n, "suggestion"))
	}
	if !v.Pending() {
		a.out.Linef("No changes. The organisation matches its declarations.")
		a.printExposure(v)
		return
	}
	a.printExposure(v)
	a.out.Printf(term.Bold, "Plan %s: %d to add, %d to change, %d to remove.\n",
		reconciler.Short(v.ID), totals[reconciler.Adds], totals[reconciler.Changes], totals[reconciler.Removes])
}

func (a *app) printExposure(v *reconciler.Review) {
	if before, after := v.Exposure.Before.String(), v.Exposure.After.String(); before == after {
		a.out.Linef("The most that it can spend in a day stays: %s.", after)
	} else {
		a.out.Printf(term.Warn, "The most that it can spend in a day changes: %s -> %s.\n", before, after)
	}
	for _, caveat := range v.Caveats {
		a.out.Printf(term.Warn, "%s\n", caveat)
	}
}

func (a *app) printAction(action reconciler.Action) {
	sign, style := mark(action.Kind.Effect())
	a.out.Print(style, sign+" ")
	a.out.Printf(term.Bold, "%s %s", action.Kind, action.Target)
	a.out.Printf(term.Faint, "  %s", reconciler.Short(action.ID))
	if action.Confirmed {
		a.out.Print(term.Good, "  confirmed")
	}
	a.out.Print(term.Plain, "\n")
	a.printIndented(term.Faint, "    # ", action.Reason)
	for _, warning := range action.Warnings {
		a.printIndented(term.Bad, "    ! WARNING: ", warning)
	}
	if action.Blocked != "" {
		a.printIndented(term.Bad, "    ! BLOCKED: ", action.Blocked)
	}
	a.printIndented(term.Warn, "    * ", strings.Join(action.Capabilities, "\n"))
	a.printChanges(action.Changes)
	if len(action.Needs) > 0 {
		needs := make([]string, len(action.Needs))
		for i, id := range action.Needs {
			needs[i] = reconciler.Short(id)
		}
		a.out.Printf(term.Faint, "    needs %s\n", strings.Join(needs, ", "))
	}
	a.out.Print(term.Plain, "\n")
}

func (a *app) printChanges(changes []state.Change) {
	fields, width := fielddiff.Describe(changes), 0
	for _, field := range fields {
		width = max(width, len(field.Name)+1)
	}
	for _, field := range fields {
		sign, style := mark(field.Effect)
		a.out.Print(style, "    "+sign+" ")
		a.out.Linef("%s", strings.TrimRight(fmt.Sprintf("%-*s %s", width, field.Name+":", field.Value), " "))
		for _, line := range field.Lines {
			a.out.Print(map[byte]term.Style{'+': term.Good, '-': term.Bad, '@': term.Faint}[line[0]], "        "+line)
		}
	}
}

func (a *app) printNextStep(v *reconciler.Review) {
	switch {
	case len(v.Waiting()) > 0:
		a.notef(term.Plain, "Waiting for you to confirm %s. Next: `corpus confirm %s`, then `corpus apply`.",
			count(len(v.Waiting()), "action"), reconciler.Short(v.ID))
	case len(v.Actions) > len(v.Suggestions()):
		a.notef(term.Plain, "All is confirmed. Next: `corpus apply`.")
	}
}

func (a *app) printIgnored(ignored []string) {
	for _, why := range ignored {
		a.notef(term.Warn, "Ignored: %s.", why)
	}
}

func (a *app) printReceipts(applied reconciler.Applied) {
	for _, receipt := range applied.Receipts {
		sign, style := mark(reconciler.Kind(receipt.Kind).Effect())
		a.out.Print(style, sign+" ")
		a.out.Printf(term.Plain, "%s %s", receipt.Kind, receipt.Target)
		a.out.Printf(term.Faint, "  %s\n", reconciler.Short(receipt.ID))
	}
	if n := len(applied.Receipts); n > 0 {
		a.out.Printf(term.Bold, "Applied %s.\n", count(n, "action"))
	}
}
