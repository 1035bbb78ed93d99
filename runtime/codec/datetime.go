package codec

import (
	"fmt"
	"strings"
	"time"
)

// A DateTime is a "date-time" string exactly as it was written, so that a
// server's unusual spelling never fails a call.
type DateTime string

// NewDateTime writes t as RFC 3339.
func NewDateTime(t time.Time) DateTime {
	return DateTime(t.Format(time.RFC3339Nano))
}

// Time parses d as RFC 3339. It also accepts a space for the T, an offset
// without its colon or minutes, missing seconds and a bare date. With no
// offset, the time is in UTC.
func (d DateTime) Time() (time.Time, error) {
	text := strings.Replace(strings.ToUpper(string(d)), " ", "T", 1)
	for _, clock := range []string{"T15:04:05", "T15:04", ""} {
		for _, zone := range []string{"Z07:00", "Z0700", "Z07", ""} {
			if t, err := time.Parse(time.DateOnly+clock+zone, text); err == nil {
				return t, nil
			}
		}
	}
	return time.Time{}, fmt.Errorf("%q is not a date and time", string(d))
}
