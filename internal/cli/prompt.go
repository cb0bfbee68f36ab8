package cli

import (
	"bufio"
	"context"
	"errors"
	"strings"

	"corpus/internal/term"
)

// interactive reports whether a person can be asked.
func (a *app) interactive() bool { return term.IsTerminal(a.in) && a.err.Terminal }

// prompt asks a question on the terminal and returns the answer.
func (a *app) prompt(ctx context.Context, question string) (string, error) {
	_ = a.out.Flush() // Its error is reported at the end.
	a.err.Print(term.Bold, question+" ")
	if err := a.err.Flush(); err != nil {
		return "", err
	}
	if a.typed == nil {
		a.typed = bufio.NewReader(a.in)
	}
	answer := make(chan string, 1)
	go func() {
		line, _ := a.typed.ReadString('\n') // The end of input is an empty answer.
		answer <- strings.TrimSpace(line)
	}()
	select {
	case line := <-answer:
		return line, nil
	case <-ctx.Done():
		return "", errors.New("interrupted")
	}
}

// agree asks a question to which only a yes is a yes.
func (a *app) agree(ctx context.Context, question string) (bool, error) {
	answer, err := a.prompt(ctx, question+" [y/N]")
	return isYes(answer), err
}

func isYes(answer string) bool {
	return strings.EqualFold(answer, "y") || strings.EqualFold(answer, "yes")
}

// insist returns an error unless the operator accepts a warning, on a terminal or with --yes.
func (a *app) insist(ctx context.Context, yes bool, warning string) error {
	if yes {
		return nil
	}
	if !a.interactive() {
		return errors.New(warning + " Add --yes to go on")
	}
	return a.proceed(ctx, warning+" Go on?")
}

// proceed returns an error unless the operator says yes to a change.
func (a *app) proceed(ctx context.Context, question string) error {
	if agreed, err := a.agree(ctx, question); err != nil || !agreed {
		return errors.Join(errors.New("nothing was changed"), err)
	}
	return nil
}
