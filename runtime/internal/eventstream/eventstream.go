// Package eventstream reads server-sent events.
package eventstream

import (
	"bytes"
	"errors"
	"io"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/mcpgen/mcpgen/internal/httpstatus"
	"github.com/mcpgen/mcpgen/runtime/internal/lines"
	"github.com/mcpgen/mcpgen/runtime/internal/wire"
	"github.com/mcpgen/mcpgen/runtime/transport"
)

// MediaType is the type of an event stream.
const MediaType = "text/event-stream"

// The names of the events that MCP uses.
const (
	Message  = "message"
	Endpoint = "endpoint"
)

// Is reports whether resp is an event stream that can be read.
func Is(resp *http.Response) bool {
	isStream := strings.HasPrefix(strings.ToLower(resp.Header.Get("Content-Type")), MediaType)
	return isStream && resp.StatusCode == http.StatusOK && httpstatus.Compression(resp.Header) == ""
}

// An Event is one event that has data.
type Event struct {
	Name string
	// Data is the caller's to keep.
	Data []byte
}

// A Position is what a client needs to resume a stream.
type Position struct {
	// LastID is the id of the last complete event.
	LastID string
	// Retry is how long the server asks a client to wait before it comes back.
	Retry time.Duration
}

// A Reader reads the events of one response.
type Reader struct {
	*lines.Reader
	at      *Position
	started bool
}

// NewReader returns a Reader of src that keeps at up to date.
func NewReader(src io.Reader, at *Position) *Reader {
	r := &Reader{Reader: lines.NewReader(src), at: at}
	r.LoneCR = true
	return r
}

// Next returns the next event that has data.
func (r *Reader) Next() (Event, error) {
	event, id := Event{Name: Message}, r.at.LastID
	for {
		line, err := r.Reader.Next()
		// Some servers leave out the blank line after their last event. It counts if its JSON is whole.
		if err != nil && (!errors.Is(err, io.EOF) || wire.Parse(event.Data) == nil) {
			return Event{}, err
		}
		if !r.started {
			line, r.started = bytes.TrimPrefix(line, []byte("\ufeff")), true
		}
		if len(line) == 0 {
			r.at.LastID = id
			if len(bytes.TrimSpace(event.Data)) > 0 {
				return event, nil
			}
			event = Event{Name: Message}
			continue
		}
		field, value, _ := bytes.Cut(line, []byte(":"))
		value = bytes.TrimPrefix(value, []byte(" "))
		switch string(field) {
		case "data":
			if err := event.addData(value); err != nil {
				return Event{}, err
			}
		case "event":
			event.Name = Message
			if len(value) > 0 && string(value) != Message {
				event.Name = string(value)
			}
		case "id":
			if bytes.IndexByte(value, 0) < 0 {
				id = string(value)
			}
		case "retry":
			if ms, err := strconv.ParseUint(string(value), 10, 32); err == nil {
				r.at.Retry = time.Duration(ms) * time.Millisecond
			}
		}
	}
}

func (e *Event) addData(line []byte) error {
	switch {
	case len(e.Data)+len(line) > transport.MaxMessageSize:
		return transport.ErrTooLarge
	case e.Data == nil && line == nil:
		e.Data = []byte{}
	case e.Data == nil:
		e.Data = line
	default:
		e.Data = append(append(e.Data, '\n'), line...)
	}
	return nil
}
