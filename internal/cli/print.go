package cli

import (
	"strings"

	"github.com/dustin/go-humanize/english"

	"corpus/internal/term"
	"corpus/spec"
)

// show prints a result as JSON if that was asked for, and otherwise for people.
func show[T any](a *app, result T, human func()) error {
	if a.json {
		return term.JSON(a.out, result)
	}
	human()
	return nil
}

// printMade prints the id of what a command has made: alone for a script, and in a
// sentence for a person.
func (a *app) printMade(id, sentence string) {
	if !a.out.Terminal {
		sentence = "%s"
	}
	a.out.Linef(sentence, id)
}

// notef tells the person at the terminal something that is not the command's result.
func (a *app) notef(style term.Style, format string, args ...any) {
	_ = a.out.Flush() // Its error is reported at the end.
	a.err.Printf(style, format+"\n", args...)
	_ = a.err.Flush()
}

// count returns a number with its noun.
func count(n int, noun string) string { return english.Plural(n, noun, "") }

// printIndented begins every line with the prefix, so that no text can pass for an action.
func (a *app) printIndented(style term.Style, prefix, text string) {
	for line := range strings.Lines(text) {
		a.out.Print(style, prefix+strings.TrimRight(line, "\r\n")+"\n")
	}
}

// render returns what a printing method would write to stdout.
func (a *app) render(view func(*app)) string {
	var text strings.Builder
	aside := app{out: a.out.Like(&text)}
	view(&aside)
	_ = aside.out.Flush() // A builder cannot fail.
	return text.String()
}

func (a *app) printDiagnostics(diagnostics spec.Diagnostics) {
	for _, d := range diagnostics {
		style := term.Bad
		if d.Warning {
			style = term.Warn
		}
		a.notef(style, "%s", d)
	}
}
