package httplink

import (
	"cmp"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	"github.com/mcpgen/mcpgen/internal/redact"
	"github.com/mcpgen/mcpgen/runtime/transport"
)

func parseURL(raw, scheme string) (*url.URL, error) {
	// The parser's own message would repeat the credentials.
	u, err := url.Parse(strings.TrimSpace(raw))
	if err != nil || u.Hostname() == "" || (u.Scheme != scheme && u.Scheme != scheme+"s") {
		return nil, fmt.Errorf("%w %q: write it as %s://HOST/PATH or %[3]ss://HOST/PATH",
			transport.ErrInvalidURL, redact.URL(raw), scheme)
	}
	u.Scheme, u.Fragment = "http"+strings.TrimPrefix(u.Scheme, scheme), ""
	return u, nil
}

// SameOrigin reports whether a and b have the same scheme, host and port.
func SameOrigin(a, b *url.URL) bool {
	return a.Scheme == b.Scheme && strings.EqualFold(a.Hostname(), b.Hostname()) && port(a) == port(b)
}

func port(u *url.URL) string {
	if u.Scheme == "https" {
		return cmp.Or(u.Port(), "443")
	}
	return cmp.Or(u.Port(), "80")
}

// IsToken reports whether s may be the name of a header.
func IsToken(s string) bool {
	return s != "" && !strings.ContainsFunc(s, func(r rune) bool {
		return r <= ' ' || r > '~' || strings.ContainsRune(`"(),/:;<=>?@[\]{}`, r)
	})
}

// CheckHeader refuses what HTTP cannot carry, before net/http fails in a way that proves nothing.
func CheckHeader(header http.Header) error {
	for name, values := range header {
		if !IsToken(name) {
			name, _, _ = strings.Cut(name, ":") // what follows may be a secret
			return fmt.Errorf("the header name that begins %q is not valid; give the name and the value apart", name)
		}
		for _, value := range values {
			if strings.ContainsFunc(value, func(r rune) bool { return (r < ' ' && r != '\t') || r == 0x7f }) {
				return fmt.Errorf("the value of header %q holds a line break or a control character; remove it", name)
			}
		}
	}
	return nil
}
