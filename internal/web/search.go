package web

import (
	"net/http"
	"strings"

	"corpus/internal/verb"
)

type searchPage struct {
	Query, Problem string
	verb.SearchOutput
}

func (s *Server) search(req *http.Request, f *frame) (searchPage, error) {
	f.Title = "Search"
	p := searchPage{Query: strings.TrimSpace(req.FormValue("q"))}
	var err error
	if p.Query != "" {
		if p.SearchOutput, err = verb.Search().Call(req.Context(), s.r, verb.Operator(), verb.SearchInput{Query: p.Query}); err != nil {
			p.Problem = err.Error()
		}
	}
	return p, nil
}
