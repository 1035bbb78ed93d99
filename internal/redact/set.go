package redact

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"sync"
)

const (
	// Shorter values, such as "true", would mask ordinary words.
	minSecret = 6
	// Rotating tokens must not grow a Set for ever.
	maxRotating = 64
)

// A Set holds the secrets that a user gave, and masks them in text. The zero Set is empty and safe
// for concurrent use.
type Set struct {
	mu       sync.Mutex
	fixed    []Secret
	rotating []Secret
	// unsearched holds the searches whose finds are not yet in fixed. Searching a child's whole
	// environment takes a millisecond, which a start should not wait for.
	unsearched []func() []Secret
	// replacers holds those made since the last change, by the lowest level that they mask.
	replacers [Evident + 1]*strings.Replacer
}

func (s *Set) add(secrets ...Secret) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.fixed = append(s.fixed, secrets...)
	clear(s.replacers[:])
}

func (s *Set) addLater(search func() []Secret) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.unsearched = append(s.unsearched, search)
	clear(s.replacers[:])
}

// given returns the secrets that do not rotate. The caller holds mu.
func (s *Set) given() []Secret {
	for _, search := range s.unsearched {
		s.fixed = append(s.fixed, search()...)
	}
	s.unsearched = nil
	return s.fixed
}

// Add remembers values that are known to be secret. Of "Bearer abc" or "id=abc", the part "abc" counts too.
func (s *Set) Add(secrets ...string) {
	for _, secret := range secrets {
		s.add(Secret{Value: secret, Level: Evident})
	}
}

// AddPossible remembers a value that is to be masked in messages only.
func (s *Set) AddPossible(value string) { s.add(Secret{Value: value, Level: Possible}) }

// AddRotating remembers a secret that newer ones replace, such as an access token.
func (s *Set) AddRotating(value string) {
	secret := Secret{Value: value, Level: Evident}
	s.mu.Lock()
	defer s.mu.Unlock()
	if slices.Contains(s.rotating, secret) {
		return
	}
	s.rotating = append(s.rotating[max(0, len(s.rotating)-maxRotating):], secret)
	clear(s.replacers[:])
}

// AddValue remembers what is secret in a variable, a flag or the like.
func (s *Set) AddValue(name, value string) {
	s.addLater(func() []Secret { return InValue(name, value) })
}

// AddGiven is like [Set.AddValue] for a header or a variable that the user set for this server.
// Whatever its name, messages do not show it.
func (s *Set) AddGiven(name, value string) {
	s.AddValue(name, value)
	s.AddPossible(value)
}

// AddCommand remembers what is secret in a command's words.
func (s *Set) AddCommand(words []string) {
	words = slices.Clone(words)
	s.addLater(func() []Secret { return slices.Concat(InCommand(words)...) })
}

// AddURL remembers what is secret in raw, if it is a URL, and the header that its user part becomes.
func (s *Set) AddURL(raw string) {
	raw = strings.TrimSpace(raw)
	if !schemePart.MatchString(raw) {
		return
	}
	s.addLater(func() []Secret { return InURL(raw) })
	if u, err := url.Parse(raw); err == nil && u.User != nil {
		password, _ := u.User.Password()
		s.Add(base64.StdEncoding.EncodeToString([]byte(u.User.Username() + ":" + password)))
	}
}

// Prepare does now the work that the first [Set.Text] would have to do.
func (s *Set) Prepare() { s.replacer(Possible) }

// Text returns text for a message: with all that may be secret masked, also in its URL and JSON spellings.
func (s *Set) Text(text string) string { return s.replacer(Possible).Replace(text) }

// Credentials is like [Set.Text] for data that is kept, where a mistake would change its meaning.
// It leaves settings such as AUTH_MODE=bearer. A password that is an ordinary word, such as
// "postgres", is masked only where it follows what it followed when given, as in "app:postgres".
func (s *Set) Credentials(text string) string { return s.replacer(Likely).Replace(text) }

// NameOfCredential returns the name under which the user gave a credential that text holds, if any.
func (s *Set) NameOfCredential(text string) string {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, secret := range s.given() {
		if newReplacer([]Secret{secret}, Likely).Replace(text) != text {
			return secret.Name
		}
	}
	return ""
}

// IsPassword reports whether all of text was given as a password, however short or ordinary it is.
func (s *Set) IsPassword(text string) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.ContainsFunc(s.given(), func(secret Secret) bool {
		return secret.Value == text && secret.isPassword()
	})
}

func (s Secret) isPassword() bool {
	return s.Level >= Likely && namesPassword.MatchString(snakeCase(s.Name))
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

func (s *Set) replacer(lowest Level) *strings.Replacer {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.replacers[lowest] == nil {
		s.replacers[lowest] = newReplacer(slices.Concat(s.given(), s.rotating), lowest)
	}
	return s.replacers[lowest]
}

func newReplacer(secrets []Secret, lowest Level) *strings.Replacer {
	masks := map[string]string{}
	for _, secret := range secrets {
		if secret.Level < lowest {
			continue
		}
		for _, part := range parts(secret.Value) {
			mayBeData := lowest > Possible && plainWord.MatchString(part)
			if len(part) < minSecret || mayBeData {
				continue
			}
			for _, spelling := range spellings(part) {
				masks[spelling] = Mask
			}
		}
		if secret.lead != "" && secret.Level == Evident {
			masks[secret.lead+secret.Value] = secret.lead + Mask
		}
	}
	// A secret that begins with another must be matched first.
	longestFirst := func(a, b string) int { return cmp.Compare(len(b), len(a)) }
	var pairs []string
	for _, spelling := range slices.SortedFunc(maps.Keys(masks), longestFirst) {
		pairs = append(pairs, spelling, masks[spelling])
	}
	return strings.NewReplacer(pairs...)
}

// parts returns a secret, and what a server may quote of it: its unescaped form, the token after a
// scheme, a cookie's value, or one of its lines.
func parts(whole string) []string {
	_, token, _ := strings.Cut(whole, " ")
	// A secret that does not unescape gives an empty part.
	inPath, _ := url.PathUnescape(whole)
	inQuery, _ := url.QueryUnescape(whole)
	found := []string{whole, token, inPath, inQuery}
	for cookie := range strings.SplitSeq(whole, ";") {
		_, value, _ := strings.Cut(cookie, "=")
		found = append(found, strings.TrimSpace(value))
	}
	for line := range strings.Lines(whole) {
		found = append(found, strings.TrimSpace(line))
	}
	return found
}

// spellings returns a secret as it stands in plain text, in a URL, in JSON and in Go's quotes.
func spellings(secret string) []string {
	inQuery := url.QueryEscape(secret)
	inJSON, _ := json.Marshal(secret) // a string always encodes
	inGo := strconv.Quote(secret)
	return []string{
		secret,
		inQuery,
		url.QueryEscape(inQuery), // a redirect to a login page holds the URL, escaped once more
		url.PathEscape(secret),
		url.User(secret).String(),
		string(inJSON[1 : len(inJSON)-1]),
		inGo[1 : len(inGo)-1],
	}
}
