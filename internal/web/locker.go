package web

import (
	"errors"
	"net/http"
	"strings"

	"corpus/internal/desk"
	"corpus/spec"
)

type filePage struct{ Seat, Name, Text string }

func (s *Server) lockerFile(req *http.Request, f *frame) (filePage, error) {
	p := filePage{Seat: req.PathValue("seat"), Name: req.PathValue("file")}
	f.Title, f.Section = p.Name, "chart"
	roster, err := s.r.Roster(req.Context())
	if err != nil {
		return p, err
	}
	if !spec.ValidName(p.Seat) || spec.Reserved(strings.ToLower(p.Seat)) || roster.Org.Dir == "" {
		return p, missing{errors.New("there is no such locker")}
	}
	content, err := desk.Of(s.r.Project, roster.Org, p.Seat).ReadLocker(p.Name, maxText+1)
	if err != nil {
		return p, missing{err}
	}
	p.Text = asText(content)
	return p, nil
}
