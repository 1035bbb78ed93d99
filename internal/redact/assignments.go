package redact

import (
	"regexp"
	"strings"
)

// assignment matches a name and what joins it to a value, up to any quote that opens the value:
// name=, name: , "name": " (also with its quotes escaped) and --name followed by a space.
var assignment = regexp.MustCompile(`(--?[\w.-]+) +(["']?)|([\w.-]+)(\\*["']|) ?[=:] *(\\*["']|)`)

// scanAssignments finds named values within a longer text: JSON, a connection string, a shell's
// script. What stands around the name tells where the value ends:
//
//	{"apiKey":"a b"}            at the quote that matches the one before the value
//	-H 'X-Key: a b'             at the quote that matches the one before the name
//	Server=db;Password=a b;     at a semicolon, as one comes before the name
//	https://h/?token=a&page=2   at an ampersand, in a query
//	host=db password=a user=u   at a space, in any other place
func (f *finder) scanAssignments() {
	for from := 0; from < len(f.text); {
		rest := f.text[from:]
		match := assignment.FindStringSubmatch(rest)
		if match == nil {
			return
		}
		lead := from + strings.Index(rest, match[0])
		start := lead + len(match[0])
		name, nameQuote, valueQuote := match[1]+match[3], match[4], match[2]+match[5]
		from = start
		before := f.charBefore(lead)
		startsWord := strings.ContainsAny(before, " \t\n\"'`;&?#,=({")
		if !startsWord || levelByName(name, f.text[start:min(start+1, len(f.text))]) == None {
			continue
		}
		isReference := strings.HasSuffix(f.text[:lead], "${")
		isFlagNext := match[1] != "" && strings.HasPrefix(f.text[start:], "-")
		isJSONLiteral := nameQuote != "" && valueQuote == ""
		if isReference || isFlagNext || isJSONLiteral || strings.HasPrefix(f.text[start:], "//") {
			continue
		}
		end := start + f.valueLength(f.text[start:], before, valueQuote)
		value := f.text[start:end]
		level := levelByName(name, value)
		f.note(name, level, lead, start, end)
		if first, _, cut := strings.Cut(value, ";"); cut {
			f.note(name, level, lead, start, start+len(first))
		}
		from = end
	}
}

// charBefore returns the byte before at, or a space at the start of the text.
func (f *finder) charBefore(at int) string {
	if at == 0 {
		return " "
	}
	return f.text[at-1 : at]
}

// valueLength returns the length of the value with which rest begins.
func (f *finder) valueLength(rest, beforeName, quote string) int {
	const wordEnd = " \t\r\n\"'`\\"
	switch {
	case quote != "":
		return quotedLength(rest, quote)
	case beforeName == `"`, beforeName == "'":
		return lengthUntil(rest, beforeName+"\\\n")
	case beforeName == "?", beforeName == "&", beforeName == "#":
		return lengthUntil(rest, wordEnd+"&#)<>")
	case beforeName == ";" && strings.HasPrefix(rest, "{"): // ODBC's quotes
		return min(lengthUntil(rest, "}")+1, len(rest))
	case beforeName == ";" && !f.script:
		return lengthUntil(rest, ";\"\n")
	}
	scheme := len(authScheme.FindString(rest))
	word := rest[:scheme+lengthUntil(rest[scheme:], wordEnd)]
	return len(strings.TrimRight(word, ";,"))
}

func lengthUntil(text, stops string) int {
	if at := strings.IndexAny(text, stops); at >= 0 {
		return at
	}
	return len(text)
}

// quotedLength returns the length of text up to the first quote that is not escaped.
func quotedLength(text, quote string) int {
	for i := 0; i < len(text); i++ {
		if strings.HasPrefix(text[i:], quote) {
			return i
		}
		if text[i] == '\\' {
			i++
		}
	}
	return len(text)
}
