package codec

import (
	"encoding/base64"
	"fmt"
	"strconv"
	"strings"
	"time"
)

// Bool codes true and false.
func Bool(p *bool, c *Coder) {
	switch {
	case !c.decoding:
		c.out = strconv.AppendBool(c.out, *p)
	case c.peek() == 't' && c.readWord("true"):
		*p = true
	case c.readWord("false"):
		*p = false
	default:
		c.mismatch("a boolean")
	}
}

// Null codes the value of a schema that allows only null.
func Null(_ *struct{}, c *Coder) {
	if !c.decoding {
		c.out = append(c.out, "null"...)
	} else if !c.readNull() {
		c.mismatch("null")
	}
}

// Enum notes whether the enum value just coded is one that its schema lists.
// An unknown value is kept, but makes a union prefer another variant.
func (c *Coder) Enum(v interface{ Known() bool }) {
	if c.trial.active && !v.Known() {
		c.doubt()
	}
}

var toStandardBase64 = strings.NewReplacer("-", "+", "_", "/", "=", "")

// Base64 codes bytes as a base64 string. It reads the URL alphabet too, with or
// without padding.
func Base64(p *[]byte, c *Coder) {
	switch {
	case !c.decoding:
		c.out = append(base64.StdEncoding.AppendEncode(append(c.out, '"'), *p), '"')
	case c.readNull():
		*p = nil
	case c.peek() == '"':
		text := c.readText()
		data, err := base64.StdEncoding.AppendDecode([]byte{}, text)
		if err != nil {
			data, err = base64.RawStdEncoding.DecodeString(toStandardBase64.Replace(string(text)))
		}
		if err != nil {
			c.reject("got a string that is not base64")
			return
		}
		*p = data
	default:
		c.mismatch("a base64 string")
	}
}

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

// Time codes a [DateTime].
func Time(p *DateTime, c *Coder) { String((*string)(p), c) }
