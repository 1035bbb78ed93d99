package jsonfile

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strings"
	"unicode"
	"unicode/utf16"

	"github.com/mcpgen/mcpgen/internal/jsonscan"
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
	s := jsonscan.Scanner{Data: compact}
	p.value(&s, 0)
	if s.Err != nil {
		return nil, s.Err
	}
	p.WriteByte('\n')
	return p.Bytes(), nil
}

type printer struct{ bytes.Buffer }

func (p *printer) value(s *jsonscan.Scanner, depth int) {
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
	switch s.Peek() {
	case '{':
		p.WriteByte('{')
		for ok := s.Open('}'); ok; ok = s.More('}') {
			next()
			p.quote(string(s.Key()))
			p.WriteString(": ")
			p.value(s, depth+1)
		}
		end('}')
	case '[':
		p.WriteByte('[')
		for ok := s.Open(']'); ok; ok = s.More(']') {
			next()
			p.value(s, depth+1)
		}
		end(']')
	case '"':
		p.quote(string(s.Text(new([]byte))))
	default:
		p.Write(s.Raw())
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
