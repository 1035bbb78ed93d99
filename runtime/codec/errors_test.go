package codec

import (
	"errors"
	"strings"
	"testing"
)

func TestProblemsAreBoundedAndPrintable(t *testing.T) {
	_, err := decodeAs[map[string][]int64](`{"a/\u001b":[""` + strings.Repeat(`,""`, 999) + `]}`)
	e, _ := errors.AsType[*DecodeError](err)
	if len(e.Problems) != 100 || e.Omitted != 900 || e.Problems[99].Path != "/a~1\x1b/99" {
		t.Errorf("got %d problems and %d more, ending in %q", len(e.Problems), e.Omitted, e.Problems[99].Path)
	}
	text := err.Error()
	if !strings.Contains(text, `/a~1\x1b/0: got a string, want an integer`) || !strings.HasSuffix(text, "and 995 more") {
		t.Errorf("got %q", text)
	}
}
