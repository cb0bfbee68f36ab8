package tui

import (
	"cmp"
	"context"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"
)

// Conversation is a transcript that scrolls as usual, above a line to type on.
type Conversation struct {
	// Feed supplies the transcript and the status line until its context ends.
	Feed func(ctx context.Context, write, status func(string)) error
	// Enter is given each line that is typed, and Escape is called for that key. Each
	// returns what to tell the viewer.
	Enter  func(line string) string
	Escape func() string
}

type (
	unfinished string // The part of the transcript after its last whole row.
	statusLine string
)

// Run shows the conversation until the viewer leaves with Ctrl-C or Ctrl-D.
func (c Conversation) Run(ctx context.Context, width, height int) error {
	return run(ctx, conversation{Conversation: c, width: width}, func(ctx context.Context, program *tea.Program) error {
		var tail string
		write := func(text string) {
			rows := strings.Split(ansi.Wrap(strings.ReplaceAll(tail+text, "\t", "    "), width-1, ""), "\n")
			tail, rows = rows[len(rows)-1], rows[:len(rows)-1]
			// The renderer can insert only what fits above its own lines.
			for batch := range slices.Chunk(rows, max(1, height/2)) {
				program.Send(tea.Println(strings.Join(batch, "\n") + " ")())
			}
			program.Send(unfinished(tail))
		}
		return c.Feed(ctx, write, func(text string) { program.Send(statusLine(text)) })
	})
}

type conversation struct {
	Conversation
	input               line
	tail, status, reply string
	width               int
}

func (conversation) Init() tea.Cmd { return nil }

func (c conversation) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	switch msg := msg.(type) {
	case unfinished:
		c.tail = string(msg)
	case statusLine:
		c.status = string(msg)
	case tea.WindowSizeMsg:
		c.width = cmp.Or(msg.Width, c.width)
	case tea.PasteMsg:
		c.input = c.input.insert(msg.Content)
	case tea.KeyPressMsg:
		switch key, typed := msg.String(), strings.TrimSpace(c.input.String()); {
		case key == "ctrl+c", key == "ctrl+d", key == "enter" && typed == "/detach":
			return c, tea.Quit
		case key == "esc":
			c.reply = c.Escape()
		case key == "enter" && typed != "":
			c.input, c.reply = line{}, c.Enter(typed) // In place, so that messages are sent in the order typed.
		default:
			c.input = c.input.press(msg)
		}
	}
	return c, nil
}

func (c conversation) View() tea.View {
	fit := func(text string) string { return ansi.Truncate(strings.ReplaceAll(text, "\n", " "), c.width, "…") }
	input, column := c.input.view(c.width)
	rows := []string{fit(c.tail), fit(c.reply), fit(c.status), input}
	view := tea.NewView(strings.Join(rows, "\n"))
	view.Cursor = tea.NewCursor(column, len(rows)-1)
	return view
}
