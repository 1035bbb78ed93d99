package httplink

import (
	"context"
	"net/http"
	"net/http/cookiejar"
	"slices"
	"strings"
	"sync/atomic"
	"time"
)

// minSecretCookie is the length from which a cookie is masked in messages. Shorter ones are settings.
const minSecretCookie = 16

// A Session holds what the links of one session share. It travels in the context of Dial, because
// any number of sessions may use one Transport.
type Session struct {
	// KeepAlive is how long an HTTP/2 connection may be silent before it is pinged, or 0 for ever.
	KeepAlive time.Duration

	// jar is nil until the server sets a cookie, so that other servers' calls pay nothing for it.
	jar atomic.Pointer[cookiejar.Jar]
}

type sessionKey struct{}

// WithSession returns a context in which [Open] finds s.
func WithSession(ctx context.Context, s *Session) context.Context {
	return context.WithValue(ctx, sessionKey{}, s)
}

func sessionFrom(ctx context.Context) *Session {
	if s, ok := ctx.Value(sessionKey{}).(*Session); ok {
		return s
	}
	return new(Session)
}

// addCookies gives req the cookies that the server has set, apart from those that the user names.
func (l *Link) addCookies(req *http.Request) {
	jar := l.session.jar.Load()
	if jar == nil {
		return
	}
	req.Header = req.Header.Clone()
	for _, cookie := range jar.Cookies(req.URL) {
		if _, err := req.Cookie(cookie.Name); err == nil {
			continue
		}
		req.AddCookie(cookie)
		if len(cookie.Value) >= minSecretCookie {
			l.Secrets.AddRotating(cookie.Value)
		}
	}
}

// keepCookies stores the cookies of a response to a request with the given header. Balancers pin a
// session by them. A call with headers of its own may act for another user, whose cookies must
// not go with everyone's calls.
func (l *Link) keepCookies(resp *http.Response, header http.Header) {
	if len(resp.Header["Set-Cookie"]) == 0 || l.usersJar || l.hasCallHeaders(header) {
		return
	}
	if l.session.jar.Load() == nil {
		jar, _ := cookiejar.New(nil) // it has no error to give; all requests go to one origin
		l.session.jar.CompareAndSwap(nil, jar)
	}
	l.session.jar.Load().SetCookies(resp.Request.URL, resp.Cookies())
}

func (l *Link) hasCallHeaders(header http.Header) bool {
	for name, values := range header {
		if !isProtocolHeader(name) && !slices.Equal(values, l.header[name]) {
			return true
		}
	}
	return false
}

func isProtocolHeader(name string) bool {
	return strings.HasPrefix(name, "Mcp-") || name == "Accept" || name == "Content-Type" || name == "Last-Event-Id"
}
