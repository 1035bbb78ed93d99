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
		from = f.scanAssignment(match, lead)
	}
}

// jsonLiteral matches the values of JSON, other than strings, that can hold a secret.
var jsonLiteral = regexp.MustCompile(`^(\d+|\[[^\[\]{}]+\])`)

// scanAssignment judges the match of [assignment] at text[lead], and returns where to go on.
func (f *finder) scanAssignment(match []string, lead int) (end int) {
	name, nameQuote, valueQuote := match[1]+match[3], match[4], match[2]+match[5]
	start := lead + len(match[0])
	rest := f.text[start:]
	isFlagNext := match[1] != "" && strings.HasPrefix(rest, "-")
	isURL := strings.HasPrefix(rest, "//")
	if rest == "" || isFlagNext || isURL || !f.startsName(lead) || levelByName(name, rest[:1]) == None {
		return start
	}
	if nameQuote != "" && valueQuote == "" {
		// A mask would make this something other than JSON, so it is only ever Possible.
		if literal := jsonLiteral.FindString(rest); levelByName(name, literal) >= Likely {
			f.note(name, Possible, lead, start, start+len(literal))
		}
		return start
	}
	value := rest[:f.valueLength(rest, f.charBefore(lead), valueQuote)]
	level := levelByName(name, value)
	f.note(name, level, lead, start, start+len(value))
	if first, _, cut := strings.Cut(value, ";"); cut {
		f.note(name, level, lead, start, start+len(first))
	}
	return start + len(value)
}

// startsName reports whether a name can begin at text[at], unlike "auth" in ghcr.io/x/auth:1.2.
func (f *finder) startsName(at int) bool {
	before := f.text[:at]
	switch {
	case strings.HasSuffix(before, "${"): // a reference, as in ${TOKEN:-none}
		return false
	case before == "/", strings.HasSuffix(before, " /"), strings.HasSuffix(before, "$env:"): // Windows
		return true
	}
	return strings.ContainsAny(f.charBefore(at), " \t\n\"'`;&?#,=({")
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
	if f.script {
		word, _, _ = strings.Cut(word[:lengthUntil(word, ";")], "&&") // the next command is no part of it
	}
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
