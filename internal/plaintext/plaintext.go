// Package plaintext makes untrusted text safe to show on a terminal.
package plaintext

import (
	"strconv"
	"strings"
	"unicode"
)

// Block returns s with every character that could steer a terminal written as a
// Go escape. Newlines and tabs stay, and CRLF becomes LF.
func Block(s string) string {
	var b strings.Builder
	b.Grow(len(s))
	for _, r := range strings.ReplaceAll(s, "\r\n", "\n") {
		if r == '\n' || r == '\t' || !steers(r) {
			b.WriteRune(r)
			continue
		}
		quoted := strconv.QuoteRuneToASCII(r)
		b.WriteString(quoted[1 : len(quoted)-1])
	}
	return b.String()
}

// Line is like [Block], but turns each run of white space into one space.
func Line(s string) string {
	return Block(strings.Join(strings.Fields(s), " "))
}

// Excerpt is like [Line], but cuts text longer than limit characters and marks the cut.
func Excerpt(s string, limit int) string {
	s = strings.TrimSpace(s)
	for i := range s {
		limit--
		if limit < 0 {
			return Line(s[:i]) + "…"
		}
	}
	return Line(s)
}

func steers(r rune) bool {
	return unicode.IsControl(r) || unicode.In(r, unicode.Bidi_Control, unicode.Zl, unicode.Zp)
}
