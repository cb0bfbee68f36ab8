// Package tui holds the two live views for a terminal. They show text that their
// callers have rendered and made safe.
package tui

import (
	"context"
	"errors"
	"fmt"
	"strings"

	tea "charm.land/bubbletea/v2"
	"charm.land/lipgloss/v2"
)

// run shows a model while feed sends it news, until either ends.
func run(ctx context.Context, model tea.Model, feed func(context.Context, *tea.Program) error) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	program := tea.NewProgram(model, tea.WithoutSignalHandler())
	fed := make(chan error, 1)
	go func() {
		fed <- feed(ctx, program)
		program.Quit()
	}()
	_, err := program.Run()
	cancel()
	if failed := <-fed; !errors.Is(failed, context.Canceled) {
		return errors.Join(err, failed)
	}
	return err
}

// Screen fills the terminal with the latest text that feed shows, until the viewer quits.
func Screen(ctx context.Context, feed func(ctx context.Context, show func(string)) error) error {
	return run(ctx, screen{}, func(ctx context.Context, program *tea.Program) error {
		return feed(ctx, func(text string) { program.Send(frame(text)) })
	})
}

type frame string

type screen struct {
	lines              []string
	top, width, height int
}

func (screen) Init() tea.Cmd { return nil }

func (s screen) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	switch msg := msg.(type) {
	case frame:
		s.lines = strings.Split(strings.TrimRight(string(msg), "\n"), "\n")
	case tea.WindowSizeMsg:
		s.width, s.height = msg.Width, max(1, msg.Height-1)
	case tea.KeyPressMsg:
		if key := msg.String(); key == "q" || key == "esc" || key == "ctrl+c" {
			return s, tea.Quit
		}
		s.top += map[string]int{"up": -1, "k": -1, "down": 1, "j": 1, "pgup": -s.height, "pgdown": s.height, "space": s.height}[msg.String()]
	}
	s.top = max(0, min(s.top, len(s.lines)-s.height))
	return s, nil
}

func (s screen) View() tea.View {
	shown := s.lines[s.top:min(len(s.lines), s.top+s.height)]
	help := "q quits"
	if len(shown) < len(s.lines) {
		help = fmt.Sprintf("lines %d to %d of %d; arrows scroll, q quits", s.top+1, s.top+len(shown), len(s.lines))
	}
	body := lipgloss.NewStyle().MaxWidth(s.width).Render(strings.Join(shown, "\n"))
	view := tea.NewView(body + strings.Repeat("\n", max(1, s.height-len(shown)+1)) + help)
	view.AltScreen = true
	return view
}
