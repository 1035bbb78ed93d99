package codec

import (
	"testing"
	"time"
)

func TestDateTime(t *testing.T) {
	want := time.Date(2026, 3, 1, 0, 0, 0, 0, time.UTC)
	for _, text := range []DateTime{
		"2026-03-01T00:00:00Z", "2026-03-01t00:00:00.000z", "2026-03-01 01:00:00+01",
		"2026-03-01T05:30:00+0530", "2026-03-01T00:00", "2026-03-01",
	} {
		if got, err := text.Time(); err != nil || !got.Equal(want) {
			t.Errorf("%s: got %v, %v", text, got, err)
		}
	}
	if _, err := DateTime("yesterday").Time(); err == nil {
		t.Error("a word is accepted")
	}
}
