package web

import (
	"cmp"
	"errors"
	"fmt"
	"html/template"
	"io"
	"io/fs"
	"net/http"
	"path"
	"slices"
	"strings"
	"time"

	"corpus/internal/budget"
	"corpus/internal/fielddiff"
	"corpus/internal/term"
	"corpus/internal/transcript"
	"corpus/reconciler"
	"corpus/spec"
)

// pageSet holds each page's template, with the layout, by name.
type pageSet map[string]*template.Template

func (s *Server) parseTemplates() (pageSet, error) {
	layout, err := template.New("layout.html").Funcs(template.FuncMap{
		"url": s.url, "secret": func() string { return s.secret },
		"short": reconciler.Short, "join": strings.Join, "amount": budget.Amount,
		"fields": fielddiff.Describe, "line": transcript.Line, "fold": transcript.Fold,
		"dollars": budget.Dollars, "bill": budget.Bill,
		"tokens": func(n int64) string { return budget.Amount(spec.Tokens, float64(n)) },
		"when":   func(t time.Time) string { return t.Local().Format("2 Jan 15:04") },
		"effect": func(e reconciler.Effect) string { return []string{"change", "add", "remove"}[e] },
		"side":   side,
	}).ParseFS(files, "pages/layout.html")
	if err != nil {
		return nil, err
	}
	names, err := fs.Glob(files, "pages/*.html")
	pages := pageSet{}
	for _, name := range names {
		if err == nil {
			pages[strings.TrimSuffix(path.Base(name), ".html")], err = template.Must(layout.Clone()).ParseFS(files, name)
		}
	}
	return pages, err
}

// side says what sort of line of a diff this is.
func side(line string) string {
	for _, sort := range [][2]string{{"diff --git", "file"}, {"@@", "hunk"}, {"+", "add"}, {"-", "remove"}} {
		if strings.HasPrefix(line, sort[0]) {
			return sort[1]
		}
	}
	return "same"
}

// render executes a template. It escapes markup, and this spells out the control
// characters, so all text stays text.
func render[T any](s *Server, page, name string, data T) (string, error) {
	pages, err := s.templates()
	if err != nil {
		return "", err
	}
	var html strings.Builder
	err = pages[page].ExecuteTemplate(&html, name, data)
	return term.Safe(html.String()), err
}

// frame is what every page shows around its own content.
type frame struct {
	reconciler.Overview
	// Title is the page's, and Section the one of the navigation that it belongs to.
	Title, Section string
	// Events is the address of its live updates.
	Events string
}

// missing is the error of a page whose subject does not exist.
type missing struct{ error }

// page serves a template with what load gathers. The page is whole before any of it
// is sent, so a slow viewer holds nothing but its own connection.
func page[T any](s *Server, name string, load func(*http.Request, *frame) (T, error)) http.Handler {
	type view[C any] struct {
		frame
		Content C
	}
	return http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
		overview, err := s.r.Overview(req.Context(), s.declarations)
		f := frame{Overview: overview, Section: name, Events: s.url("/events")}
		var content T
		var html string
		if err == nil {
			content, err = load(req, &f)
		}
		if err == nil {
			html, err = render(s, name, "layout.html", view[T]{f, content})
		}
		status := http.StatusOK
		if err != nil {
			if status, f.Title = http.StatusInternalServerError, "Something went wrong"; errors.As(err, new(missing)) {
				status, f.Title = http.StatusNotFound, "Not found"
			}
			if html, err = render(s, "problem", "layout.html", view[string]{f, err.Error()}); err != nil {
				http.Error(w, err.Error(), http.StatusInternalServerError)
				return
			}
		}
		w.Header().Set("Content-Type", "text/html; charset=utf-8")
		w.WriteHeader(status)
		_ = send(w, html) // The viewer has gone.
	})
}

func send(w http.ResponseWriter, text string) error {
	control := http.NewResponseController(w)
	if err := control.SetWriteDeadline(time.Now().Add(writeTimeout)); err != nil {
		return err
	}
	if _, err := io.WriteString(w, text); err != nil {
		return err
	}
	return control.Flush()
}

// act serves a form. The page's script gets a sentence to show; without it, the
// browser is sent back to the given page, or with "" to the seat's.
func (s *Server) act(back string, do func(*http.Request) (string, error)) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
		var note string
		err := req.ParseForm()
		if err == nil {
			note, err = do(req)
		}
		switch {
		case err != nil:
			http.Error(w, term.Safe(err.Error()), http.StatusConflict)
		case req.Header.Get("Accept") == "text/plain":
			w.Header().Set("Content-Type", "text/plain; charset=utf-8")
			_, _ = fmt.Fprint(w, term.Safe(note)) // The viewer has gone.
		default:
			http.Redirect(w, req, s.url(cmp.Or(back, path.Dir(req.URL.Path))), http.StatusSeeOther)
		}
	})
}

const (
	// maxListed is the length of a list on a page, and maxText that of a file or a diff.
	maxListed = 100
	maxText   = 512 << 10
)

// asText returns the start of a file's content, if it is text.
func asText(content []byte) string {
	text, err := spec.Text(content[:min(len(content), maxText)])
	switch {
	case err != nil || slices.Contains(text, 0):
		return "(This is not text.)"
	case len(content) > maxText:
		return string(text) + fmt.Sprintf("\n(Only the first %d KiB are shown.)", maxText>>10)
	}
	return string(text)
}
