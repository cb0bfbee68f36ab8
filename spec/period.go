package spec

import "time"

// Period is a unit of the calendar. A week begins on Monday.
type Period string

// The periods.
const (
	Hour  Period = "hour"
	Day   Period = "day"
	Week  Period = "week"
	Month Period = "month"
)

// Periods returns every period.
func Periods() []Period { return []Period{Hour, Day, Week, Month} }

// Current names the period that is under way.
func (p Period) Current() string {
	if p == Day {
		return "today"
	}
	return "this " + string(p)
}

// Window is a stretch of time that includes its start and not its end, in
// milliseconds since 1970, so that equal windows are equal values.
type Window struct {
	Start int64 `json:"start"`
	End   int64 `json:"end"`
}

// Window returns the period that contains t, in t's zone.
func (p Period) Window(t time.Time) Window {
	year, month, day := t.Date()
	days, months := 1, 0
	switch p {
	case Hour: // Not by the wall clock, which shows one hour twice each autumn.
		start := t.Add(-time.Duration(t.Minute())*time.Minute - time.Duration(t.Second())*time.Second).Truncate(time.Second)
		return Window{start.UnixMilli(), start.Add(time.Hour).UnixMilli()}
	case Week:
		day, days = day-(int(t.Weekday())+6)%7, 7
	case Month:
		day, days, months = 1, 0, 1
	case Day:
	}
	return Window{midnight(year, month, day, t.Location()), midnight(year, month+time.Month(months), day+days, t.Location())}
}

// midnight returns when a day begins, also in a zone whose clocks change just then.
func midnight(year int, month time.Month, day int, zone *time.Location) int64 {
	date := time.Date(year, month, day, 12, 0, 0, 0, time.UTC).Day()
	t := time.Date(year, month, day, 0, 0, 0, 0, zone)
	if t.Day() != date {
		_, t = t.ZoneBounds()
	} else if earlier := t.Add(-time.Hour); earlier.Day() == date {
		t = earlier
	}
	return t.UnixMilli()
}

// Before returns the period that ends where w begins.
func (p Period) Before(w Window, zone *time.Location) Window {
	return p.Window(time.UnixMilli(w.Start - 1).In(zone))
}
