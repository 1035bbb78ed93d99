package eventstream

import (
	"encoding/json"
	"io"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/iotest"
	"time"
)

func readAll(src io.Reader) (events []string, at Position) {
	r := NewReader(src, &at)
	defer r.Release()
	for {
		event, err := r.Next()
		if err != nil {
			return events, at
		}
		events = append(events, event.Name+"="+string(event.Data))
	}
}

var cases = []struct {
	name, stream string
	events       []string
	at           Position
}{
	{"unnamed", "data: a\n\n", []string{"message=a"}, Position{}},
	{"named, then unnamed", "event: ping\ndata: a\n\ndata:b\n\n", []string{"ping=a", "message=b"}, Position{}},
	{"several data lines", "data: a\ndata\ndata:  b\n\n", []string{"message=a\n\n b"}, Position{}},
	{"CR and CRLF", "data: a\r\rdata: b\r\n\r\n", []string{"message=a", "message=b"}, Position{}},
	{"byte-order mark and comments", "\ufeffdata: a\n: hello\n\n:\n\n", []string{"message=a"}, Position{}},
	{"priming event", "id: s4-0\nretry: 750\ndata:\n\n", nil, Position{"s4-0", 750 * time.Millisecond}},
	{"an empty event's name does not stick", "event: ping\n\ndata: a\n\n", []string{"message=a"}, Position{}},
	{"bad retry and id", "id: 1\n\nretry: -5\nid: a\x00\n\n", nil, Position{LastID: "1"}},
	{"a cut event moves nothing", "id: 1\ndata: {}\n\nid: 2\ndata: {\"a\":", []string{"message={}"}, Position{LastID: "1"}},
	{"whole JSON needs no blank line", "id: 1\ndata: {}\n", []string{"message={}"}, Position{LastID: "1"}},
}

func TestEvents(t *testing.T) {
	for _, c := range cases {
		if events, at := readAll(strings.NewReader(c.stream)); !slices.Equal(events, c.events) || at != c.at {
			t.Errorf("%s: got %q at %+v, want %q at %+v", c.name, events, at, c.events, c.at)
		}
	}
}

var lineEnding = regexp.MustCompile("\r\n|\r|\n")

// model is the format's rules, written for a whole stream held in memory.
func model(stream string) (events []string) {
	name, data := "", []string(nil)
	dispatch := func() {
		if name == "" {
			name = Message
		}
		if text := strings.Join(data, "\n"); strings.TrimSpace(text) != "" {
			events = append(events, name+"="+text)
		}
		name, data = "", nil
	}
	lines := lineEnding.Split(strings.TrimPrefix(stream, "\ufeff"), -1)
	for i, line := range lines {
		field, value, _ := strings.Cut(line, ":")
		switch value = strings.TrimPrefix(value, " "); {
		case line == "" && i < len(lines)-1:
			dispatch()
		case field == "event":
			name = value
		case field == "data":
			data = append(data, value)
		}
	}
	if json.Valid([]byte(strings.Join(data, "\n"))) {
		dispatch()
	}
	return events
}

func FuzzReader(f *testing.F) {
	for _, c := range cases {
		f.Add(c.stream)
	}
	f.Fuzz(func(t *testing.T, stream string) {
		whole, at := readAll(strings.NewReader(stream))
		if want := model(stream); !slices.Equal(whole, want) {
			t.Errorf("got %q, want %q", whole, want)
		}
		if dripped, drippedAt := readAll(iotest.OneByteReader(strings.NewReader(stream))); !slices.Equal(dripped, whole) || drippedAt != at {
			t.Errorf("a byte at a time gave %q at %+v, and whole %q at %+v", dripped, drippedAt, whole, at)
		}
	})
}
