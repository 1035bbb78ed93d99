package reply

import (
	"strconv"
	"strings"
)

// A Kind says why a reply gave no value.
type Kind int

const (
	// Prose is text with no JSON in it.
	Prose Kind = iota
	// Failure is a failure that the server sent as an ordinary result.
	Failure
	// Empty is a result with no text and no structured content.
	Empty
	// Unreadable is JSON that is damaged, or that can be read in two ways.
	Unreadable
)

// An Error says why a reply gave no value. Its message holds none of the server's text, which may
// repeat a credential; [Error.Quoting] adds that.
type Error struct {
	Kind Kind
	// Reason is a clause about "it", the result.
	Reason string

	words []byte
}

func (e *Error) Error() string { return "cannot read the result: " + e.Reason }

const (
	// maxQuoted is how many characters of the server's text a message repeats.
	maxQuoted = 500
	// maxMasked is how many bytes are masked before the cut, so that no secret is split out of recognition.
	maxMasked = 32 << 10
)

// Quoting returns the reason, followed by the server's own words as mask leaves them.
func (e *Error) Quoting(mask func(string) string) string {
	if len(e.words) == 0 {
		return e.Reason
	}
	words := mask(string(e.words[:min(len(e.words), maxMasked)]))
	runes := []rune(strings.Join(strings.Fields(words), " "))
	if len(runes) > maxQuoted {
		runes = append(runes[:maxQuoted], '…')
	}
	return e.Reason + "; the server said " + quote(string(runes))
}

// quote spares JSON its backslashes where it can.
func quote(text string) string {
	printable := !strings.ContainsFunc(text, func(r rune) bool { return !strconv.IsPrint(r) })
	if printable && strings.Contains(text, `"`) && !strings.Contains(text, "`") {
		return "`" + text + "`"
	}
	return strconv.Quote(text)
}
