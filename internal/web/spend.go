package web

import (
	"net/http"

	"corpus/reconciler"
	"corpus/spec"
)

// The chart's span and its geometry, in the SVG's own units.
const (
	chartDays   = 30
	chartHeight = 100
	dayWidth    = 10
)

type spendPage struct {
	reconciler.SpendReport
	Charts []spendChart
}

// spendChart is one measure, day by day.
type spendChart struct {
	Measure     spec.Measure
	Top         float64
	Bars        []spendBar
	First, Last string
	// Limit is the organisation's for a day, if it is on the scale, and LimitY is where.
	Limit, LimitY float64
}

type spendBar struct {
	Day          string
	Value        float64
	X, Y, Height float64
}

func (s *Server) spend(req *http.Request, f *frame) (p spendPage, err error) {
	f.Title = "Spend"
	if p.SpendReport, err = s.r.Spend(req.Context(), chartDays, false); err != nil {
		return p, err
	}
	for _, measure := range spec.Measures() {
		if chart := drawDays(p.SpendReport, measure); chart.Top > 0 {
			p.Charts = append(p.Charts, chart)
		}
	}
	return p, nil
}

func drawDays(report reconciler.SpendReport, measure spec.Measure) spendChart {
	chart := spendChart{Measure: measure, First: report.Days[0].Day, Last: report.Days[len(report.Days)-1].Day}
	for _, day := range report.Days {
		chart.Top = max(chart.Top, day.Of(measure))
	}
	if chart.Top == 0 {
		return chart
	}
	// A limit far above the spend would flatten the bars.
	const reach = 4
	for _, limit := range report.Limits {
		if limit.Seat == "" && limit.Measure == measure && limit.Per == spec.Day && limit.Limit <= reach*chart.Top {
			chart.Top = max(chart.Top, limit.Limit)
			chart.Limit, chart.LimitY = limit.Limit, chartHeight*(1-limit.Limit/chart.Top)
		}
	}
	for i, day := range report.Days {
		height := chartHeight * max(0, day.Of(measure)) / chart.Top
		chart.Bars = append(chart.Bars, spendBar{day.Day, day.Of(measure), float64(i*dayWidth) + 1, chartHeight - height, height})
	}
	return chart
}
