package httpstatus

import (
	"net/http"
	"slices"
	"testing"
	"time"
)

func TestTheFourMeaningsOfTemporary(t *testing.T) {
	all := []Code{0, 200, 303, 307, 400, 401, 404, 408, 409, 429, 500, 502, 503, 504}
	for name, c := range map[string]struct {
		holds func(Code) bool
		want  []Code
	}{
		"Rejected":    {Code.Rejected, []Code{307, 400, 401, 404, 409, 429}},
		"RateLimited": {Code.RateLimited, []Code{429}},
		"Transient":   {Code.Transient, []Code{408, 409, 429, 500, 502, 503, 504}},
		"Outage":      {Code.Outage, []Code{429, 502, 503, 504}},
	} {
		got := slices.DeleteFunc(slices.Clone(all), func(code Code) bool { return !c.holds(code) })
		if !slices.Equal(got, c.want) {
			t.Errorf("%s holds for %v, want %v", name, got, c.want)
		}
	}
}

func TestRetryAfter(t *testing.T) {
	for value, want := range map[string]time.Duration{
		"": 0, "soon": 0, "-1": 0, "NaN": 0, " 2 ": 2 * time.Second, "0.5": time.Second / 2, "1e300": time.Hour,
		"Sun, 06 Nov 1994 08:49:37 GMT": 30 * time.Second,
		"Sun, 06 Nov 1994 08:00:00 GMT": 0,
	} {
		header := http.Header{"Retry-After": {value}, "Date": {"Sun, 06 Nov 1994 08:49:07 GMT"}}
		if got := RetryAfter(header); got != want {
			t.Errorf("Retry-After: %q gives %v, want %v", value, got, want)
		}
	}
}
