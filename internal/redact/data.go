package redact

import (
	"bytes"
	"encoding/json"
	"errors"
	"slices"
	"strconv"
	"strings"
)

// Text masks the credentials that are evident in a server's text, though nobody gave them: a URL's
// password, a value named like api_key, a token with a well-known prefix. Text that is JSON stays JSON.
// The result depends on the text alone, and masking it again changes nothing.
func Text(text string) string {
	f := finder{text: text}
	f.scan()
	return maskEvident(text, f.found)
}

// URLPasswords is like [Text], but masks only the passwords in URLs that are not ordinary words.
// It is for documentation, where "api_key=YOUR_KEY" and "user:password@host" are examples.
func URLPasswords(text string) string {
	if !strings.Contains(text, "@") {
		return text
	}
	f := finder{text: text}
	f.scanURLs()
	isExample := func(s Secret) bool { return !s.isPassword() || plainWord.MatchString(s.Value) }
	return maskEvident(text, slices.DeleteFunc(f.found, isExample))
}

func maskEvident(text string, found []Secret) string {
	found = slices.DeleteFunc(found, func(s Secret) bool {
		// "Invalid token: expired" and "password: required" are prose.
		inProse := strings.HasSuffix(s.lead, " ")
		isWord := plainWord.MatchString(strings.TrimRight(s.Value, ".!)"))
		mayBeWord := inProse || !s.isPassword()
		return s.Level < Evident || (isWord && mayBeWord)
	})
	return Replace(text, found, func(Secret) string { return Mask })
}

// JSON masks the strings of a JSON value: with known, which may be nil, then as [Text] does, and
// whole where a member's name says that it holds a credential. Names of members are masked with
// known alone. Numbers, spacing and order stay as they are.
func JSON(data []byte, known func(string) string) ([]byte, error) {
	return RewriteJSON(data, func(s Scalar) (string, error) {
		text := s.Text
		if known != nil && s.Kind != Number {
			text = known(text)
		}
		if s.Kind != String || isMedia(s) {
			return text, nil
		}
		f := finder{text: text}
		if len(s.Path) > 0 {
			name := s.Path[len(s.Path)-1]
			f.note(name, levelByName(name, text), 0, 0, len(text))
		}
		f.scan()
		return maskEvident(text, f.found), nil
	})
}

// isMedia reports whether s is the base64 of an image, a sound or a file, which is long and not text.
func isMedia(s Scalar) bool {
	if len(s.Path) == 0 || len(s.Text) < 1024 {
		return false
	}
	name := s.Path[len(s.Path)-1]
	return (name == "data" || name == "blob") && !strings.ContainsAny(s.Text, " \n:._-")
}

// A Scalar is a piece of a JSON value that could hold a secret.
type Scalar struct {
	Kind Kind
	// Path holds the names and indexes that lead to it. It is valid only during the call.
	Path []string
	Text string
}

// A Kind says what a [Scalar] is.
type Kind int

// The kinds of scalar.
const (
	String Kind = iota
	Number
	MemberName
)

// RewriteJSON returns data with each scalar for which rewrite gives other text replaced by that
// text, as a string. All other bytes stay as they are.
func RewriteJSON(data []byte, rewrite func(Scalar) (string, error)) ([]byte, error) {
	if !json.Valid(data) { // which also bounds the depth
		return nil, errors.New("the text to mask is not JSON")
	}
	r := rewriter{data: data, decoder: json.NewDecoder(bytes.NewReader(data)), rewrite: rewrite}
	r.decoder.UseNumber()
	if _, err := r.value(nil, String); err != nil {
		return nil, err
	}
	return append(r.out, data[r.copied:]...), nil
}

type rewriter struct {
	data    []byte
	decoder *json.Decoder
	rewrite func(Scalar) (string, error)
	// out holds the result for data[:copied].
	out    []byte
	copied int
}

// value reads the next value or name, which has the given kind if it is a string, and returns its text.
func (r *rewriter) value(path []string, kind Kind) (string, error) {
	from := int(r.decoder.InputOffset())
	token, err := r.decoder.Token()
	switch token := token.(type) {
	case string:
		return token, r.scalar(Scalar{kind, path, token}, from)
	case json.Number:
		return "", r.scalar(Scalar{Number, path, token.String()}, from)
	case json.Delim:
		return "", r.children(path, token == '{')
	}
	return "", err
}

func (r *rewriter) children(path []string, isObject bool) (err error) {
	for i := 0; r.decoder.More(); i++ {
		step := strconv.Itoa(i)
		if isObject {
			step, err = r.value(path, MemberName)
			if err != nil {
				return err
			}
		}
		if _, err := r.value(append(path, step), String); err != nil {
			return err
		}
	}
	_, err = r.decoder.Token()
	return err
}

// scalar rewrites the token just read, which starts after any spaces and punctuation at data[from].
func (r *rewriter) scalar(s Scalar, from int) error {
	text, err := r.rewrite(s)
	if err != nil || text == s.Text {
		return err
	}
	start := len(r.data) - len(bytes.TrimLeft(r.data[from:], " \t\r\n,:"))
	quoted, _ := json.Marshal(text) // a string always encodes
	r.out = append(r.out, r.data[r.copied:start]...)
	r.out = append(r.out, quoted...)
	r.copied = int(r.decoder.InputOffset())
	return nil
}
