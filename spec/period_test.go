package spec_test

import (
	"testing"
	"time"

	"corpus/spec"
)

// Periods tile time, also where clocks change at midnight or the offset is odd.
func TestWindowsTile(t *testing.T) {
	for _, name := range []string{"Europe/Berlin", "America/Santiago", "America/Havana", "Asia/Kathmandu"} {
		zone, err := time.LoadLocation(name)
		if err != nil {
			t.Fatal(err)
		}
		for _, period := range spec.Periods() {
			w := period.Window(time.Date(2026, time.January, 1, 0, 0, 0, 0, zone))
			for time.UnixMilli(w.End).Year() < 2027 {
				next := period.Window(time.UnixMilli(w.End).In(zone))
				if next.Start != w.End || next.End <= next.Start || period.Before(next, zone) != w {
					t.Fatalf("%s, by the %s: %v is followed by %v", name, period, w, next)
				}
				w = next
			}
		}
	}
}
