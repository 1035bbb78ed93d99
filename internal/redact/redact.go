// Package redact keeps secrets out of errors and logs.
package redact

import (
	"cmp"
	"encoding/json"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"sync"
)

// Mask stands where a secret was.
const Mask = "[redacted]"

const (
	// Shorter values, such as "true", would mask ordinary words.
	minSecret = 6
	// Rotating tokens must not grow a Set for ever.
	maxRotating = 64
)

var (
	secretWords = []string{"token", "secret", "key", "passw", "credential", "auth", "cookie", "signature"}
	// These are parts of too many other words, so they count only as a name's last.
	secretLastWords = []string{"pat", "sig", "jwt", "pass", "pwd"}
)

// NamesSecret reports whether a variable or flag of this name is likely to hold a secret.
func NamesSecret(name string) bool {
	name = strings.ToLower(name)
	last := name[strings.LastIndexAny(name, "-_")+1:]
	return name != "pwd" && slices.Contains(secretLastWords, last) || // PWD is the shell's folder
		slices.ContainsFunc(secretWords, func(word string) bool { return strings.Contains(name, word) })
}

// URL returns raw without the parts that carry credentials: user, query and fragment.
// It also serves for a URL that does not parse.
func URL(raw string) string {
	if u, err := url.Parse(raw); err == nil && u.Host != "" {
		return (&url.URL{Scheme: u.Scheme, Host: u.Host, Path: u.Path, RawPath: u.RawPath}).String()
	}
	scheme, rest, found := strings.Cut(raw, "://")
	if found {
		scheme += "://"
	} else {
		scheme, rest = "", raw
	}
	at := strings.LastIndexByte(rest, '@')
	query := strings.IndexAny(rest+"?", "?#")
	return scheme + rest[min(at+1, query):query]
}

// A Set holds secrets and masks them in text. The zero Set is empty and safe for concurrent use.
type Set struct {
	mu       sync.Mutex
	fixed    []string
	rotating []string
	replacer *strings.Replacer
}

// Add remembers secrets. Of "Bearer abc" or "id=abc", the part "abc" counts too.
func (s *Set) Add(secrets ...string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.fixed = append(s.fixed, secrets...)
	s.replacer = nil
}

// AddRotating remembers a secret that newer ones replace, such as an access token.
func (s *Set) AddRotating(secret string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if slices.Contains(s.rotating, secret) {
		return
	}
	s.rotating = append(s.rotating[max(0, len(s.rotating)-maxRotating):], secret)
	s.replacer = nil
}

// AddURL remembers the credentials and query values of raw, if it is a URL.
func (s *Set) AddURL(raw string) {
	u, err := url.Parse(raw)
	if err != nil || u.Host == "" {
		return
	}
	if password, ok := u.User.Password(); ok {
		s.Add(password)
	} else {
		s.Add(u.User.Username())
	}
	for _, values := range u.Query() {
		s.Add(values...)
	}
	for argument := range strings.SplitSeq(u.RawQuery, "&") {
		_, asTyped, _ := strings.Cut(argument, "=")
		s.Add(asTyped)
	}
}

// Text returns text with every secret masked, also in its URL and JSON spellings.
func (s *Set) Text(text string) string {
	s.mu.Lock()
	if s.replacer == nil {
		s.replacer = newReplacer(slices.Concat(s.fixed, s.rotating))
	}
	replacer := s.replacer
	s.mu.Unlock()
	return replacer.Replace(text)
}

// Error returns err with every secret masked in its message. Its causes stay wrapped.
func (s *Set) Error(err error) error {
	if err == nil {
		return nil
	}
	if masked := s.Text(err.Error()); masked != err.Error() {
		return &maskedError{masked, err}
	}
	return err
}

type maskedError struct {
	message string
	cause   error
}

func (e *maskedError) Error() string { return e.message }
func (e *maskedError) Unwrap() error { return e.cause }

// parts returns a secret, and what a server may quote of it: the token after a scheme, or a cookie's value.
func parts(whole string) []string {
	_, token, _ := strings.Cut(whole, " ")
	found := []string{whole, token}
	for cookie := range strings.SplitSeq(whole, ";") {
		_, value, _ := strings.Cut(cookie, "=")
		found = append(found, strings.TrimSpace(value))
	}
	return found
}

func newReplacer(secrets []string) *strings.Replacer {
	var spellings []string
	for _, whole := range secrets {
		for _, secret := range parts(whole) {
			if len(secret) >= minSecret {
				// A redirect to a login page holds the URL, escaped once more.
				spellings = append(spellings, secret, url.QueryEscape(secret), url.QueryEscape(url.QueryEscape(secret)))
				htmlSafe, _ := json.Marshal(secret) // a string always encodes
				for _, quoted := range []string{string(htmlSafe), strconv.Quote(secret)} {
					spellings = append(spellings, quoted[1:len(quoted)-1])
				}
			}
		}
	}
	// A secret that begins with another must be matched first.
	slices.SortFunc(spellings, func(a, b string) int { return cmp.Compare(len(b), len(a)) })
	pairs := make([]string, 0, 2*len(spellings))
	for _, spelling := range spellings {
		pairs = append(pairs, spelling, Mask)
	}
	return strings.NewReplacer(pairs...)
}
