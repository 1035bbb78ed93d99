// Package redact is the one place that decides what is secret, and keeps it out of errors, logs and files.
//
// [InValue], [InURL] and [InCommand] find the secrets in what a user gave, and say how sure that is.
// A [Set] remembers them, and masks them wherever a server repeats them. [Text], [JSON] and [URI]
// clean a server's own data, in which only an [Evident] secret counts.
//
// For example, in DATABASE_URL=postgres://app:hunter2@db/shop?sslmode=require, "hunter2" is
// Evident, and "app:hunter2" and "require" are Possible. A message shows none of the three, and
// "mcpgen init" saves none. A catalogue loses only "hunter2", since "require" may be an enum value.
package redact

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
)

// Mask stands where a secret was.
const Mask = "[redacted]"

// A Level says how sure it is that a value is secret.
type Level int

const (
	// None is for a value that gives no cause for doubt.
	None Level = iota
	// Possible is enough where masking too much costs little: in messages, and in what init saves.
	Possible
	// Likely is a credential if the user gave it to reach a server, as with --env MAPS_KEY=….
	Likely
	// Evident is a credential in anyone's text, as a URL's password is.
	Evident
)

// A Secret is a part of a text. One may lie within another.
type Secret struct {
	// Name is what the text calls it, or else one of the Name constants.
	Name string
	// Value is the part as the text spells it, from byte Start.
	Value string
	Start int
	Level Level
	// lead is the text that comes before it and marks it, such as "password=".
	lead string
}

// The names of secrets that the text does not name.
const (
	NameUserInfo = "credentials"
	NamePathKey  = "path_key"
	NameQuery    = "query"
	NameKey      = "key"
)

// End is the byte after the secret.
func (s Secret) End() int { return s.Start + len(s.Value) }

// Replace returns text with each of its secrets replaced. Those that overlap are replaced as one.
func Replace(text string, secrets []Secret, with func(Secret) string) string {
	secrets = slices.SortedStableFunc(slices.Values(secrets), func(a, b Secret) int {
		return cmp.Or(cmp.Compare(a.Start, b.Start), cmp.Compare(b.End(), a.End()))
	})
	var out strings.Builder
	done := 0
	for len(secrets) > 0 {
		merged := secrets[0]
		for len(secrets) > 0 && secrets[0].Start < merged.End() {
			merged.Value = text[merged.Start:max(merged.End(), secrets[0].End())]
			secrets = secrets[1:]
		}
		out.WriteString(text[done:merged.Start])
		out.WriteString(with(merged))
		done = merged.End()
	}
	return out.String() + text[done:]
}

// A finder gathers the secrets of one text.
type finder struct {
	text string
	// script says that a shell will read the text, so that a space ends a value and $NAME is none.
	script bool
	found  []Secret
}

var (
	placeholder   = regexp.MustCompile(`^(\$?\{[\w.:-]+\}|<[\w -]+>|\*+|\[redacted\])$`)
	shellVariable = regexp.MustCompile(`^\$([A-Z_]+$|\()`)
	authScheme    = regexp.MustCompile(`^(?i:bearer|basic|token) +`)
)

// CutScheme parts a header's value into a scheme such as "Bearer ", if it has one, and the rest.
func CutScheme(value string) (scheme, rest string) {
	scheme = authScheme.FindString(value)
	return scheme, value[len(scheme):]
}

// note records text[start:end], whose marker begins at lead.
func (f *finder) note(name string, level Level, lead, start, end int) {
	start += len(authScheme.FindString(f.text[start:end]))
	value := f.text[start:end]
	if level == None || value == "" || placeholder.MatchString(value) {
		return
	}
	if f.script && shellVariable.MatchString(value) {
		return
	}
	f.found = append(f.found, Secret{Name: name, Value: value, Start: start, Level: level, lead: f.text[lead:start]})
}

// scan finds the secrets that the text itself marks.
func (f *finder) scan() {
	f.scanURLs()
	f.scanAssignments()
	for _, at := range issuedToken.FindAllStringIndex(f.text, -1) {
		inBase64 := strings.ContainsAny(f.charBefore(at[0]), "+/") && strings.HasPrefix(f.text[at[0]:], "AIza")
		if inBase64 {
			continue
		}
		f.note(NameKey, Evident, at[0], at[0], at[1])
	}
}

// InValue finds the secrets in the value of a header, a variable or a flag. name may be empty.
func InValue(name, value string) []Secret {
	f := finder{text: value}
	f.scanValue(name, 0)
	f.scan()
	return f.found
}

var (
	leadingName     = regexp.MustCompile(`^([\w.-]+)(?:=|: ?)`)
	userAndPassword = regexp.MustCompile(`^[A-Za-z][\w.@-]*:[^/]`)
	// userAndGroup is what docker takes after the same flags as curl's user:password.
	userAndGroup = regexp.MustCompile(`^[a-z][\w-]*:([a-z-]+|\d{1,5})$`)
	// loginName is the user's part of a credential such as ann:password or neo4j/password.
	loginName = regexp.MustCompile(`^[A-Za-z][\w.@-]*[:/]`)
)

// scanValue judges all the text from start as one value. It then looks inside, since a value may
// be an assignment in turn, as in --env=TOKEN=abc or --header=Authorization: abc.
func (f *finder) scanValue(name string, start int) {
	const maxNesting = 3
	inHeader := false
	for range maxNesting {
		value := f.text[start:]
		level := levelByName(name, value)
		isLogin := (name == "-u" || name == "--user") && userAndPassword.MatchString(value)
		if inHeader || isLogin {
			level = max(level, Possible)
		}
		holdsLogin := level >= Likely && namesLogin.MatchString(snakeCase(name))
		isPassword := isLogin && !userAndGroup.MatchString(value)
		if holdsLogin || isPassword {
			f.scanLogin(start)
		}
		inner := leadingName.FindStringSubmatch(value)
		isURL := inner != nil && strings.HasPrefix(value[len(inner[0]):], "//")
		isLast := inner == nil || isURL || strings.Trim(value[len(inner[0]):], "=") == ""
		if level == None && isLast && levelByShape(value) == Likely {
			level = Possible // it may as well be an id
		}
		f.note(cmp.Or(name, NameKey), level, start, start, len(f.text))
		if a := cutURL(value); !a.isWeb() {
			// A URL that is a whole value does not end at a space or a quote in its password.
			f.scanUser(a, start+len(a.scheme), len(f.text))
		}
		if level != None || isLast {
			return
		}
		inHeader = name == "-H" || name == "--header"
		name = inner[1]
		start += len(inner[0])
	}
}

// scanLogin notes the password in the login that starts at text[start], as a server may quote it alone.
func (f *finder) scanLogin(start int) {
	user := loginName.FindString(f.text[start:])
	isURL := strings.HasPrefix(f.text[start+len(user):], "/")
	if user != "" && !isURL {
		f.note("password", Likely, start, start+len(user), len(f.text))
	}
}

var (
	shellName  = regexp.MustCompile(`(?i)(^|[/\\])((ba|da|z|k|a|fi)?sh|cmd|pwsh|powershell)(\.exe)?$`)
	scriptFlag = regexp.MustCompile(`(?i)^(-[a-z]{0,3}c|/c|-command)$`)
)

// InCommand finds the secrets in each word of a command.
func InCommand(words []string) [][]Secret {
	found := make([][]Secret, len(words))
	afterShell := false
	for i, word := range words {
		flag := ""
		if i > 0 && isBareFlag(words[i-1]) {
			flag = words[i-1]
		}
		f := finder{text: word, script: afterShell && scriptFlag.MatchString(words[i-1])}
		if strings.HasPrefix(word, "--") {
			flag = "" // the flag before it takes no value
		}
		if !f.script && !shortFlag.MatchString(word) {
			f.scanValue(flag, 0)
		}
		f.scan()
		found[i] = f.found
		afterShell = afterShell || shellName.MatchString(word)
	}
	return found
}

var shortFlag = regexp.MustCompile(`^-[a-zA-Z][a-z-]*$`)

func isBareFlag(word string) bool {
	return strings.HasPrefix(word, "-") && !strings.ContainsAny(word, "= ")
}
