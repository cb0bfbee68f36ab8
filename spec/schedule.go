package spec

import (
	"time"

	cron "github.com/netresearch/go-cron"
)

// NextSlot returns the first scheduled time after the given one, reckoning a cron
// line in zone. It returns the zero time if there is none.
func (s Seat) NextSlot(after time.Time, zone *time.Location) time.Time {
	if s.Every > 0 {
		return after.Add(s.Every.Std())
	}
	schedule, err := cron.ParseStandard(s.Cron)
	if err != nil {
		return time.Time{}
	}
	return schedule.Next(after.In(zone))
}
