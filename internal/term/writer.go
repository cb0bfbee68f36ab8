package term

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"strings"

	"corpus/internal/plain"

	"charm.land/lipgloss/v2"
	xterm "golang.org/x/term"
)

// Style is a way to set text apart. It shows only on a terminal that wants colour.
type Style int

// The styles.
const (
	Plain Style = iota
	Bold
	Faint
	Good
	Warn
	Bad
)

func (s Style) look() lipgloss.Style {
	look := lipgloss.NewStyle().TabWidth(lipgloss.NoTabConversion)
	switch s {
	case Bold:
		return look.Bold(true)
	case Faint:
		return look.Faint(true)
	case Good:
		return look.Foreground(lipgloss.Green)
	case Warn:
		return look.Foreground(lipgloss.Yellow)
	case Bad:
		return look.Foreground(lipgloss.Red)
	default:
		return look
	}
}

// Writer is an output stream on which all text is made [Safe]. It is buffered, and
// keeps its first error for [Writer.Flush].
type Writer struct {
	out *bufio.Writer
	raw io.Writer
	// Terminal is set if a person is reading.
	Terminal bool
	colour   bool
	midLine  bool
}

// IsTerminal reports whether a file is a terminal.
func IsTerminal(file *os.File) bool { return xterm.IsTerminal(int(file.Fd())) }

// New returns a writer on w.
func New(w io.Writer) *Writer {
	file, isFile := w.(*os.File)
	terminal := isFile && IsTerminal(file)
	return &Writer{out: bufio.NewWriter(w), raw: w, Terminal: terminal, colour: terminal && os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb"}
}

// Like returns a writer on to that styles its text as w does.
func (w *Writer) Like(to io.Writer) *Writer {
	return &Writer{out: bufio.NewWriter(to), raw: to, Terminal: w.Terminal, colour: w.colour}
}

// Print writes text in a style.
func (w *Writer) Print(style Style, text string) {
	for line := range strings.Lines(Safe(text)) {
		body, whole := strings.CutSuffix(line, "\n")
		if w.colour && style != Plain {
			body = style.look().Render(body)
		}
		_, _ = w.out.WriteString(body)
		if w.midLine = !whole; whole {
			_ = w.out.WriteByte('\n')
		}
	}
}

// Printf writes formatted text in a style.
func (w *Writer) Printf(style Style, format string, args ...any) {
	w.Print(style, fmt.Sprintf(format, args...))
}

// Linef writes a plain line.
func (w *Writer) Linef(format string, args ...any) { w.Printf(Plain, format+"\n", args...) }

// EndLine ends the line in progress, if there is one.
func (w *Writer) EndLine() {
	if w.midLine {
		w.Print(Plain, "\n")
	}
}

// Flush writes what is buffered.
func (w *Writer) Flush() error { return w.out.Flush() }

// Cell is one entry of a table.
type Cell struct {
	Style Style
	Text  string
}

// Table writes rows under a header, in columns. Each row stays on one line.
func (w *Writer) Table(header []string, rows [][]Cell) {
	head := make([]Cell, len(header))
	for i, title := range header {
		head[i] = Cell{Faint, title}
	}
	rows = append([][]Cell{head}, rows...)
	widths := make([]int, len(header))
	for _, row := range rows {
		for i := range row {
			row[i].Text = Safe(plain.Line(row[i].Text))
			widths[i] = max(widths[i], lipgloss.Width(row[i].Text))
		}
	}
	for _, row := range rows {
		gap := 0
		for i, cell := range row {
			if cell.Text != "" {
				w.Print(Plain, strings.Repeat(" ", gap))
				w.Print(cell.Style, cell.Text)
				gap = -lipgloss.Width(cell.Text)
			}
			gap += widths[i] + 2
		}
		w.Print(Plain, "\n")
	}
}
