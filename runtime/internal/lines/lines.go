// Package lines reads lines, and whole messages, that may be many megabytes long.
//
// Unlike bufio, it gathers a long line in recycled chunks and copies it once,
// so a line costs twice its size at the peak and leaves no garbage behind.
package lines

import (
	"bytes"
	"errors"
	"io"
	"sync"

	"github.com/mcpgen/mcpgen/runtime/transport"
)

type chunk [64 << 10]byte

var chunks = sync.Pool{New: func() any { return new(chunk) }}

// Room for what frames a message of the largest size, such as "data: ".
const maxLine = transport.MaxMessageSize + 16

// A Reader reads lines that end in LF or CRLF.
type Reader struct {
	// LoneCR makes a carriage return end a line by itself, as in an event stream.
	LoneCR bool

	src     io.Reader
	err     error
	buf     *chunk
	unread  []byte // the part of buf that no line has taken
	end     int    // how much of buf is filled
	afterCR bool

	// The start of the current line, in chunks that have filled up.
	parts [][]byte
	held  []*chunk
	size  int
}

// NewReader returns a Reader of src.
func NewReader(src io.Reader) *Reader {
	return &Reader{src: src, buf: chunks.Get().(*chunk)}
}

// Release recycles the Reader's buffer. The Reader must not be used again.
func (r *Reader) Release() { chunks.Put(r.buf) }

// Exhausted reports whether the source has already ended.
func (r *Reader) Exhausted() bool { return r.err != nil }

// Next returns the next line without its ending, in memory that the caller may keep.
// Text that the source ends on counts as a line. Past the limit the error is [transport.ErrTooLarge].
func (r *Reader) Next() ([]byte, error) {
	scanned := 0 // how much of unread is known to hold no line end
	for {
		if r.afterCR && len(r.unread) > 0 {
			r.unread = bytes.TrimPrefix(r.unread, []byte("\n"))
			r.afterCR = false
		}
		end := r.lineEnd(scanned)
		switch {
		case r.size+end > maxLine:
			return nil, transport.ErrTooLarge
		case end < len(r.unread):
			r.afterCR = r.unread[end] == '\r'
			return r.take(end, end+1), nil
		case errors.Is(r.err, io.EOF) && r.size+end > 0:
			return r.take(end, end), nil
		case r.err != nil:
			return nil, r.err
		}
		scanned = r.fill()
	}
}

// ReadAll returns all of src as one message, gathered as a long line would be.
func ReadAll(src io.Reader) ([]byte, error) {
	r := NewReader(src)
	defer r.Release()
	for r.err == nil {
		r.fill()
		if r.size+len(r.unread) > transport.MaxMessageSize {
			return nil, transport.ErrTooLarge
		}
	}
	if !errors.Is(r.err, io.EOF) {
		return nil, r.err
	}
	return r.take(len(r.unread), len(r.unread)), nil
}

// lineEnd returns where in unread the line ends, or the length of unread.
func (r *Reader) lineEnd(from int) int {
	end := len(r.unread)
	if i := bytes.IndexByte(r.unread[from:], '\n'); i >= 0 {
		end = from + i
	}
	if r.LoneCR {
		if i := bytes.IndexByte(r.unread[from:end], '\r'); i >= 0 {
			end = from + i
		}
	}
	return end
}

// fill reads once, and returns how much of unread was there before.
func (r *Reader) fill() int {
	if len(r.unread) > 0 && r.end == len(r.buf) {
		// The line goes on past this chunk, which is set aside until the line ends.
		r.parts = append(r.parts, r.unread)
		r.held = append(r.held, r.buf)
		r.size += len(r.unread)
		r.buf = chunks.Get().(*chunk)
		r.unread = nil
	}
	before := len(r.unread)
	if before == 0 {
		r.end = 0
	}
	var n int
	n, r.err = r.src.Read(r.buf[r.end:])
	r.unread = r.buf[r.end-before : r.end+n]
	r.end += n
	return before
}

// take returns a copy of the line that ends at end in unread, and moves on to next.
func (r *Reader) take(end, next int) []byte {
	last := r.unread[:end]
	r.unread = r.unread[next:]
	if r.size == 0 {
		return bytes.Clone(bytes.TrimSuffix(last, []byte("\r")))
	}
	line := bytes.Join(append(r.parts, last), nil)
	for _, c := range r.held {
		chunks.Put(c)
	}
	r.parts, r.held, r.size = nil, nil, 0
	return bytes.TrimSuffix(line, []byte("\r"))
}
