package main

import (
	"encoding/base64"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/mcpgen/mcpgen/cmd/mcpgen/internal/project"
	"github.com/mcpgen/mcpgen/internal/redact"
)

// secrets holds what the user gave to reach a server, which a server may well repeat.
type all = redact.Set

type secrets struct {
	// all is masked in messages, where masking too much costs little.
	all
	// certain is masked in the catalogue too. There a mistake would change a name or an enum
	// value, so it leaves out settings such as AUTH_MODE=bearer and PASSWORD=postgres.
	certain redact.Set
}

var (
	// settingName matches the names that only mention a secret, such as AUTH_MODE and SORT_KEY.
	settingName = regexp.MustCompile(`(?i)[-_](mode|type|method|scheme|provider|strategy|algorithm|format|prefix|header|` +
		`url|uri|endpoint|host|domain|issuer|audience|region|sock|file|path|dir|id|name|user|email|scopes?)$|` +
		`(project|space|sort|partition|primary|routing|cache)[-_]?key$|author$|keyword|keyspace`)
	// quantityName matches those that are settings if they hold a number, such as MAX_TOKENS.
	quantityName = regexp.MustCompile(`(?i)tokens|(^|[-_])(max|min|limit|budget|count|size|length|ttl|timeout|lifetime|expiry|expiration|seconds|ms)($|[-_])`)
	cookieName   = regexp.MustCompile(`(^|;) *[\w.-]+=([^=])`)
	number       = regexp.MustCompile(`^[\d.]+$`)
	// plainWord matches a word, also after a scheme such as Bearer.
	plainWord = regexp.MustCompile(`(^| )[A-Za-z]{1,12}$`)
)

// add notes the value of a header, a variable or a flag, if it or its name suggests a secret.
func (s *secrets) add(name, value string) {
	s.addURL(value)
	if !redact.NamesSecret(name) {
		return
	}
	s.all.Add(strings.Split(value, "\n")...) // a child's log is masked a line at a time
	if settingName.MatchString(name) || quantityName.MatchString(name) && number.MatchString(value) {
		return
	}
	values := []string{value}
	if strings.Contains(strings.ToLower(name), "cookie") {
		values = strings.Split(cookieName.ReplaceAllString(value, "$1$2"), ";")
	}
	s.certain.Add(slices.DeleteFunc(values, plainWord.MatchString)...)
}

func (s *secrets) addURL(raw string) {
	u, err := url.Parse(raw)
	if err != nil || u.Host == "" {
		return
	}
	s.all.AddURL(raw)
	if u.User != nil {
		password, hasPassword := u.User.Password()
		s.add("password", password)
		if web := strings.HasPrefix(u.Scheme, "http") || strings.HasPrefix(u.Scheme, "ws"); web && !hasPassword {
			s.add("token", u.User.Username())
		}
		s.add("authorization", base64.StdEncoding.EncodeToString([]byte(u.User.Username()+":"+password)))
	}
	for name, values := range u.Query() {
		for _, value := range values {
			s.add(name, value)
		}
	}
}

func (s *secrets) addServer(server project.Server) {
	s.addURL(server.URL)
	for segment := range strings.SplitSeq(redact.Location(server.URL), "/") {
		if isPathKey(segment) {
			s.add("key", segment)
		}
	}
	for name, value := range server.Headers {
		s.add(name, value)
		s.all.Add(value)
	}
	for name, value := range server.Env {
		s.add(name, value)
		if !filepath.IsAbs(value) {
			s.all.Add(value)
		}
	}
	for i := range server.Command {
		s.add(argumentAt(server.Command, i))
	}
	if server.InheritEnv {
		for _, variable := range os.Environ() {
			name, value, _ := strings.Cut(variable, "=")
			s.add(name, value)
		}
	}
}

var assignment = regexp.MustCompile(`(?s)^([\w-]+)(?:=|: ?)(.*)$`)

// argumentAt returns the value that ends one word of a command, and the name that it is given
// to, as in --token X, --token=X, TOKEN=X or "Authorization: X".
func argumentAt(words []string, i int) (name, value string) {
	word := words[i]
	if i > 0 && strings.HasPrefix(words[i-1], "-") && !strings.Contains(words[i-1], "=") && !strings.HasPrefix(word, "-") && redact.NamesSecret(words[i-1]) {
		return words[i-1], word
	}
	if parts := assignment.FindStringSubmatch(word); parts != nil && !strings.HasPrefix(parts[2], "//") {
		return parts[1], parts[2]
	}
	return "", word
}

var longSegment = regexp.MustCompile(`^[\w=-]{24,}$`)

// isPathKey reports whether a segment of a URL's path is a key, as in a hosted server's personal address.
func isPathKey(segment string) bool {
	return longSegment.MatchString(segment) && strings.ContainsAny(segment, "0123456789")
}
