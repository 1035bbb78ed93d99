package names

import (
	"cmp"
	"fmt"
	"go/token"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"github.com/gertd/go-pluralize"
	"golang.org/x/text/unicode/norm"
)

// maxLength is where a name made from a server's text is cut, in characters.
const maxLength = 64

// spellings holds the words that Go does not write with one capital.
var spellings = func() map[string]string {
	m := map[string]string{}
	for word := range strings.FieldsSeq(`
		ACL AI API ARN ASCII AWS CI CIDR CLI CPU CSS CSV DB DNS EOF GID GIF GPG GPU GUID HTML HTTP HTTPS ID IID IP
		ISBN JPEG JPG JQL JS JSON JWT LLM MCP MIME OK OS PDF PID PNG PR QPS RAM RPC RSS SDK SHA SKU SLA SMS SMTP
		SQL SSE SSH SSL SSO SVG TCP TLS TTL UDP UI UID URI URL UTC UTF8 UUID VM XML XMPP XSRF XSS YAML
		APIs IDs IIDs IPs PRs SHAs UIDs URIs URLs UUIDs VMs GitHub GitLab GraphQL IPv4 IPv6 OAuth`) {
		m[strings.ToLower(word)] = word
	}
	return m
}()

var symbols = map[rune]string{
	'!': "Not", '"': "Quote", '#': "Hash", '$': "Dollar", '%': "Percent", '&': "And", '\'': "Apostrophe",
	'(': "OpenParen", ')': "CloseParen", '*': "Star", '+': "Plus", ',': "Comma", '-': "Minus", '.': "Dot",
	'/': "Slash", ':': "Colon", ';': "Semicolon", '<': "Less", '=': "Equal", '>': "Greater", '?': "Question", '@': "At",
	'[': "OpenBracket", '\\': "Backslash", ']': "CloseBracket", '^': "Caret", '_': "Underscore", '`': "Backtick",
	'{': "OpenBrace", '|': "Or", '}': "CloseBrace", '~': "Tilde", ' ': "Space", '\t': "Tab", '\n': "Newline",
}

func inWord(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }

// split cuts text into words at symbols and changes of case. The sign of a number is always a word.
// With spell, the other symbols become words too, but for those that merely separate two words.
func split(text string, spell bool) []string {
	runes := []rune(norm.NFC.String(text))
	var words []string
	for i := 0; i < len(runes); {
		if inWord(runes[i]) {
			end := wordEnd(runes, i)
			words = append(words, string(runes[i:end]))
			i = end
			continue
		}
		followsWord := i > 0 && inWord(runes[i-1])
		var next rune
		if i+1 < len(runes) {
			next = runes[i+1]
		}
		isSign := strings.ContainsRune("+-", runes[i]) && !followsWord && unicode.IsDigit(next)
		separates := strings.ContainsRune("_- ", runes[i]) && followsWord && inWord(next)
		if isSign || (spell && !separates) {
			words = append(words, cmp.Or(symbols[runes[i]], fmt.Sprintf("U%04x", runes[i])))
		}
		i++
	}
	return words
}

func wordEnd(runes []rune, start int) int {
	end := start + 1
	for end < len(runes) && inWord(runes[end]) && !startsWord(runes, end) {
		end++
	}
	return end
}

func startsWord(runes []rune, i int) bool {
	if !unicode.IsUpper(runes[i]) {
		return false
	}
	if !unicode.IsUpper(runes[i-1]) {
		return true
	}
	// In HTMLPage the P starts a word, but in userIDs and IPv4 the D and P do not.
	lower := func(j int) bool { return j < len(runes) && unicode.IsLower(runes[j]) }
	if !lower(i + 1) {
		return false
	}
	isSuffix := !lower(i+2) && (runes[i+1] == 's' || runes[i+1] == 'v')
	return !isSuffix
}

func join(words []string) string {
	var name strings.Builder
	length, last := 0, rune(0)
	for _, word := range words {
		word = capitalize(word)
		runes := []rune(word)
		length += len(runes)
		if length > maxLength && name.Len() > 0 {
			break
		}
		if unicode.IsDigit(last) && unicode.IsDigit(runes[0]) {
			name.WriteByte('_') // 1.5 is not 15
		}
		name.WriteString(string(runes[:min(len(runes), maxLength)]))
		last = runes[len(runes)-1]
	}
	return name.String()
}

func capitalize(word string) string {
	lower := strings.ToLower(word)
	stem := strings.TrimRight(lower, "0123456789")
	if spelling, ok := spellings[lower]; ok {
		return spelling
	}
	if spelling, ok := spellings[stem]; ok {
		return spelling + lower[len(stem):]
	}
	if word == strings.ToUpper(word) {
		word = lower
	}
	first, size := utf8.DecodeRuneInString(word)
	return string(unicode.ToUpper(first)) + word[size:]
}

// goName returns text as a part of a Go name, which may start with a digit.
func goName(text string) string {
	if name := join(split(text, false)); name != "" {
		return name
	}
	return spelledOut(text)
}

// spelledOut is like goName, but keeps symbols as words.
func spelledOut(text string) string {
	if text == "" {
		return "Empty"
	}
	return join(split(text, true))
}

// exported makes a name that starts with a digit, or with a letter that has no capital, legal.
func exported(name string) string {
	if token.IsExported(name) {
		return name
	}
	return "X" + name
}

// hiddenSymbols counts the characters of text that its name does not show, as a
// measure of how good its claim to that name is.
func hiddenSymbols(text string) int {
	return len(split(text, true)) - len(split(text, false))
}

var english = sync.OnceValue(pluralize.NewClient)

// singular names one element of a collection, or returns "" if name is not a plural.
func singular(name string) string {
	words := split(name, false)
	last := words[len(words)-1]
	stem, lower := strings.TrimSuffix(name, last), strings.ToLower(last)
	if !strings.HasSuffix(lower, "s") && lower != "children" && lower != "people" {
		return ""
	}
	if one := english().Singular(lower); one != lower && one != "" {
		return stem + capitalize(one)
	}
	return ""
}
