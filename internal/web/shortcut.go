package web

import (
	"crypto/rand"
	"fmt"
	"html"
	"net/url"
	"os"
	"path/filepath"

	"corpus/internal/project"
)

// Shortcut returns a link that leads to the pages and has no secret in it, and a function
// that removes it. A click puts its link in a browser's arguments, which seats can read.
// This one names a file that they cannot.
func (s *Server) Shortcut() (link string, remove func(), err error) {
	config, err := project.ConfigDir()
	if err != nil {
		return "", nil, err
	}
	file := filepath.Join(config, "ui", rand.Text()[:8]+".html")
	page := fmt.Appendf(nil, `<!doctype html><title>corpus</title><meta http-equiv="refresh" content="0; url=%s">`, html.EscapeString(s.Address()))
	remove = func() { _ = os.Remove(file) } // One that stays leads nowhere.
	return (&url.URL{Scheme: "file", Path: file}).String(), remove, project.Keep(file, page)
}
