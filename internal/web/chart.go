package web

import (
	"net/http"

	"corpus/internal/chart"
	"corpus/reconciler"
)

// chartSeat is a seat in the chart, with what its row shows besides its report.
type chartSeat struct {
	reconciler.SeatReport
	Doing   string
	Reports []chartSeat
}

type chartPage struct {
	Seats []chartSeat
	Busy  int
}

func (s *Server) chart(_ *http.Request, f *frame) (chartPage, error) {
	f.Title = "Organisation"
	var rows func([]chart.Node) []chartSeat
	rows = func(nodes []chart.Node) (seats []chartSeat) {
		for _, node := range nodes {
			seats = append(seats, chartSeat{node.SeatReport, f.Doing[node.Name], rows(node.Reports)})
		}
		return seats
	}
	return chartPage{rows(chart.Tree(f.Status)), len(f.Doing)}, nil
}
