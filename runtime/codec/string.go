package codec

import (
	"encoding/base64"
	"errors"
	"reflect"
	"strings"
	"unicode/utf8"
	"unsafe"

	"github.com/go-faster/jx"

	"github.com/mcpgen/mcpgen/internal/jsonscan"
)

// Strings up to maxShared bytes are cut from blocks of arenaSize, so keeping
// one alive keeps at most a block.
const (
	arenaSize = 4096
	maxShared = 256
)

func (d *decoder) readString(v reflect.Value) bool {
	if d.Peek() != '"' {
		return d.mismatch("a string")
	}
	v.SetString(d.keep(d.Text(&d.scratch)))
	return true
}

// readPlainString is a shorter way to the commonest value: a string with no escapes, that no space
// precedes. For anything else it returns false and consumes nothing.
func (d *decoder) readPlainString(v reflect.Value) bool {
	text := d.PlainText()
	if text == nil {
		return false
	}
	v.SetString(d.keep(text))
	return true
}

// keep copies text out of the input.
func (d *decoder) keep(text []byte) string {
	if len(text) == 0 || len(text) > maxShared {
		return string(text)
	}
	if len(d.arena)-d.arenaUsed < len(text) {
		d.arena, d.arenaUsed = make([]byte, min(arenaSize, len(text)+len(d.Data)-d.Pos)), 0
	}
	kept := d.arena[d.arenaUsed:]
	d.arenaUsed += len(text)
	copy(kept, text)
	return unsafe.String(&kept[0], len(text)) // nothing writes to these bytes again
}

var errNotUTF8 = errors.New("the string is not valid UTF-8, which JSON cannot carry")

func (e *encoder) writeString(s string) {
	start := len(e.out)
	e.out = append(e.out, '"')
	e.out = append(e.out, s...)
	e.out = append(e.out, '"')
	if jsonscan.PlainPrefix(e.out[start+1:]) == len(s) {
		return
	}
	valid := utf8.ValidString(s)
	if !valid && e.strict {
		e.fail(errNotUTF8)
		return
	}
	w := jx.Writer{Buf: e.out[:start]}
	// StrEscape also replaces bad bytes, and escapes the characters at which some readers split lines.
	if !valid || strings.Contains(s, "\u2028") || strings.Contains(s, "\u2029") {
		w.StrEscape(s)
	} else {
		w.Str(s)
	}
	e.out = w.Buf
}

func (d *decoder) readBytes(v reflect.Value) bool {
	if d.readNull() {
		v.SetZero()
		return true
	}
	if d.Peek() != '"' {
		return d.mismatch("a base64 string")
	}
	data, err := jsonscan.Base64(d.Text(&d.scratch))
	if err != nil {
		d.report("got a string that is not base64")
		return false
	}
	v.SetBytes(data)
	return true
}

func (e *encoder) writeBytes(data []byte) {
	e.out = append(e.out, '"')
	e.out = base64.StdEncoding.AppendEncode(e.out, data)
	e.out = append(e.out, '"')
}
