package oauth

import (
	"cmp"
	"errors"
	"fmt"
	"net"
	"net/url"
	"strings"

	"github.com/mcpgen/mcpgen/internal/redact"
	"github.com/mcpgen/mcpgen/runtime"
)

var defaultPorts = map[string]string{"http": "80", "https": "443"}

// parseURL accepts an absolute HTTP or HTTPS URL that every program reads the same way, since it
// may go to a browser, a proxy or a terminal.
func parseURL(raw string) (*url.URL, error) {
	u, err := url.Parse(raw)
	isAmbiguous := func(r rune) bool { return r <= ' ' || r > '~' || r == '\\' || r == '"' }
	switch {
	case err != nil || strings.ContainsFunc(raw, isAmbiguous):
		return nil, errors.New("it is not a URL in plain ASCII")
	case defaultPorts[u.Scheme] == "" || u.Hostname() == "":
		return nil, fmt.Errorf("%.200q is not an HTTPS URL", redact.URL(raw))
	case u.User != nil || u.Fragment != "":
		return nil, fmt.Errorf("%.200q has a user name or a fragment", redact.URL(raw))
	}
	return u, nil
}

// canonical returns an MCP server's URL as OAuth knows it: HTTP in place of WebSocket, with a
// lower-case host, and with no default port, credentials or fragment.
func canonical(u *url.URL) *url.URL {
	scheme := strings.Replace(strings.ToLower(u.Scheme), "ws", "http", 1)
	host := strings.TrimSuffix(strings.ToLower(u.Host), ":"+defaultPorts[scheme])
	return &url.URL{Scheme: scheme, Host: host, Path: u.Path, RawPath: u.RawPath, RawQuery: u.RawQuery}
}

// parseServer reads the URL of an MCP server as a user gives it.
func parseServer(raw string) (*url.URL, error) {
	u, err := url.Parse(raw)
	if err != nil || u.Hostname() == "" || defaultPorts[canonical(u).Scheme] == "" {
		return nil, fmt.Errorf("%w: give one that starts with https://, http://, wss:// or ws://",
			runtime.ErrInvalidURL)
	}
	return canonical(u), nil
}

func origin(u *url.URL) string {
	c := canonical(u)
	return c.Scheme + "://" + c.Host
}

func hostPort(u *url.URL) string {
	return net.JoinHostPort(u.Hostname(), cmp.Or(u.Port(), defaultPorts[u.Scheme]))
}

func trimmedPath(u *url.URL) string { return strings.TrimRight(u.EscapedPath(), "/") }

// name identifies a server in the store. It leaves out the query, which may hold a key.
func name(u *url.URL) string { return origin(u) + trimmedPath(u) }

// shown is [name] for a message, with any key in the path masked.
func shown(u *url.URL) string { return redact.URL(name(u)) }

// covers reports whether a token for resource is meant for server: resource is the server's URL or
// a parent of it on the same origin.
func covers(resource string, server *url.URL) bool {
	u, err := url.Parse(resource)
	if err != nil || u.Fragment != "" || !strings.HasPrefix(name(server)+"/", name(u)+"/") {
		return false
	}
	queryFits := u.RawQuery == "" || u.RawQuery == server.RawQuery
	return origin(u) == origin(server) && queryFits
}

// tenantPlaceholder stands in the issuer of Entra ID's metadata for several tenants.
const tenantPlaceholder = "/{tenantid}"

// fitsTenant reports whether issuer is template with one path segment in place of its placeholder.
func fitsTenant(template, issuer string) bool {
	before, after, isTemplate := strings.Cut(strings.TrimSuffix(template, "/"), tenantPlaceholder)
	rest, startsAlike := strings.CutPrefix(strings.TrimSuffix(issuer, "/"), before+"/")
	tenant, endsAlike := strings.CutSuffix(rest, after)
	isPastHost := strings.Contains(before, "://")
	return isTemplate && isPastHost && startsAlike && endsAlike && tenant != "" && !strings.Contains(tenant, "/")
}

// sameIssuer forgives a trailing slash, on which real providers disagree with themselves.
func sameIssuer(a, b string) bool {
	return strings.TrimSuffix(a, "/") == strings.TrimSuffix(b, "/")
}
