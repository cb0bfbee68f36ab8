package spec

import (
	"fmt"
	"time"

	"github.com/xhit/go-str2duration/v2"
)

// Duration is a length of time that also reads and writes days and weeks.
type Duration time.Duration

// Std returns d as a [time.Duration].
func (d Duration) Std() time.Duration { return time.Duration(d) }

// String returns d as an operator would type it.
func (d Duration) String() string {
	const day = 24 * time.Hour
	if d > 0 && d.Std()%day == 0 {
		return fmt.Sprintf("%dd", d.Std()/day)
	}
	return str2duration.String(d.Std())
}

// MarshalText implements [encoding.TextMarshaler].
func (d Duration) MarshalText() ([]byte, error) { return []byte(d.String()), nil }

// UnmarshalText implements [encoding.TextUnmarshaler].
func (d *Duration) UnmarshalText(text []byte) error {
	parsed, err := str2duration.ParseDuration(string(text))
	*d = Duration(parsed)
	return err
}
