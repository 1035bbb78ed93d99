package jsonfile

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strings"
	"unicode"
	"unicode/utf16"

	"github.com/go-faster/jx"
)

// maxIndent is the depth past which values stay on one line. Indenting without end would make the
// output quadratic in the input.
const maxIndent = 48

// Encode returns v as indented JSON that ends in a newline. Members keep their order and numbers
// their digits. Strings have one spelling however they were escaped in raw parts of v, and control
// and invisible characters are escaped, so the text is safe in a terminal and visible in a review.
func Encode(v any) ([]byte, error) {
	compact, err := json.Marshal(v)
	if err != nil {
		return nil, err
	}
	var p printer
	p.Grow(2 * len(compact))
	if err := p.value(jx.DecodeBytes(compact), 0); err != nil {
		return nil, err
	}
	p.WriteByte('\n')
	return p.Bytes(), nil
}

type printer struct{ bytes.Buffer }

func (p *printer) value(d *jx.Decoder, depth int) error {
	members := 0
	next := func() {
		members++
		if members > 1 {
			p.WriteByte(',')
		}
		p.newline(depth, depth+1)
	}
	end := func(bracket byte) {
		if members > 0 {
			p.newline(depth, depth)
		}
		p.WriteByte(bracket)
	}
	switch d.Next() {
	case jx.Object:
		p.WriteByte('{')
		defer end('}')
		return d.Obj(func(d *jx.Decoder, key string) error {
			next()
			p.quote(key)
			p.WriteString(": ")
			return p.value(d, depth+1)
		})
	case jx.Array:
		p.WriteByte('[')
		defer end(']')
		return d.Arr(func(d *jx.Decoder) error {
			next()
			return p.value(d, depth+1)
		})
	case jx.String:
		s, err := d.Str()
		p.quote(s)
		return err
	default:
		raw, err := d.Raw()
		p.Write(raw)
		return err
	}
}

var indentation = strings.Repeat("  ", maxIndent)

func (p *printer) newline(depth, indent int) {
	if depth < maxIndent {
		p.WriteByte('\n')
		p.WriteString(indentation[:2*indent])
	}
}

var shortEscapes = [...]string{'"': `\"`, '\\': `\\`, '\n': `\n`, '\r': `\r`, '\t': `\t`}

func (p *printer) quote(s string) {
	p.WriteByte('"')
	for _, r := range s {
		switch {
		case int(r) < len(shortEscapes) && shortEscapes[r] != "":
			p.WriteString(shortEscapes[r])
		case r >= ' ' && r <= '~', !unicode.In(r, unicode.Cc, unicode.Cf, unicode.Zl, unicode.Zp):
			p.WriteRune(r)
		default:
			for _, unit := range utf16.AppendRune(nil, r) {
				fmt.Fprintf(p, `\u%04x`, unit)
			}
		}
	}
	p.WriteByte('"')
}
