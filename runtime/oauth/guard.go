package oauth

import (
	"errors"
	"fmt"
	"net/netip"
	"net/url"
	"regexp"
	"slices"
	"strings"
)

// errUnsafeAddress marks a refusal to go where a server pointed.
var errUnsafeAddress = errors.New("refused to go there")

// zone ranks addresses by how far inside the user's network they are.
type zone int

const (
	public zone = iota
	private
	loopback
	// special addresses are link-local (cloud metadata services), multicast or unspecified.
	special
)

func (z zone) String() string {
	return [...]string{"public", "private", "loopback", "link-local or reserved"}[z]
}

var (
	thisNetwork = netip.MustParsePrefix("0.0.0.0/8")
	nat64       = netip.MustParsePrefix("64:ff9b::/96")
	// The ranges for internal use that netip does not count as private.
	otherPrivate = []netip.Prefix{
		netip.MustParsePrefix("100.64.0.0/10"),
		netip.MustParsePrefix("192.0.0.0/24"),
		netip.MustParsePrefix("64:ff9b:1::/48"),
		netip.MustParsePrefix("fec0::/10"),
	}
	// Browsers and C resolvers read a host that ends in a number as an IPv4 address: 127.1, 0x7f000001.
	endsInNumber = regexp.MustCompile(`(^|\.)(\d+|0x[0-9a-f]*)$`)
)

func zoneOfAddr(addr netip.Addr) zone {
	addr = addr.Unmap().WithZone("")
	if nat64.Contains(addr) {
		addr = netip.AddrFrom4([4]byte(addr.AsSlice()[12:]))
	}
	holdsAddr := func(p netip.Prefix) bool { return p.Contains(addr) }
	switch {
	case addr.IsLoopback():
		return loopback
	case !addr.IsGlobalUnicast() || thisNetwork.Contains(addr):
		return special
	case addr.IsPrivate() || slices.ContainsFunc(otherPrivate, holdsAddr):
		return private
	}
	return public
}

// zoneOfHost judges by spelling alone. A name counts as public whatever it resolves to, because its
// owner can change that between two lookups.
func zoneOfHost(host string) zone {
	if addr, err := netip.ParseAddr(host); err == nil {
		return zoneOfAddr(addr)
	}
	host = strings.TrimSuffix(strings.ToLower(host), ".")
	switch {
	case host == "localhost" || strings.HasSuffix(host, ".localhost"):
		return loopback
	case endsInNumber.MatchString(host) || strings.Contains(host, "%"):
		return special
	}
	return public
}

// target is a URL that may be requested.
type target struct {
	*url.URL
	// reach is the innermost zone that its host may resolve to.
	reach zone
}

// chosen returns the target for a URL that the user gave.
func chosen(u *url.URL) target { return target{u, special} }

func (t target) admit(z zone) error {
	if z > t.reach {
		return fmt.Errorf("%s is a %s address; %w; %w", t.Hostname(), z, errUnsafeAddress, errNameIssuer)
	}
	return nil
}

// guard decides where one party may send us next: never further inside than it is itself.
type guard struct {
	network
	server *url.URL
	// issuer is the authorization server that the user named, if any.
	issuer string
	// dialect is what the user has said of that provider.
	dialect dialect
}

func (g guard) named(u *url.URL) bool {
	issuer, err := url.Parse(g.issuer)
	return g.issuer != "" && err == nil && origin(issuer) == origin(u)
}

// vet checks a URL that came from the party at from.
func (g guard) vet(from *url.URL, raw string) (target, error) {
	u, err := parseURL(raw)
	if err != nil {
		return target{}, fmt.Errorf("%w; %w", err, errUnsafeAddress)
	}
	if g.named(u) {
		return chosen(u), nil
	}
	t := target{u, zoneOfHost(from.Hostname())}
	spelled := zoneOfHost(u.Hostname())
	if t.reach == special {
		t.reach = public
	}
	if g.named(from) {
		t.reach = max(t.reach, private)
	}
	if origin(u) == origin(g.server) && spelled != loopback {
		t = chosen(u)
	}
	if err := t.admit(spelled); err != nil {
		return target{}, err
	}
	if u.Scheme == "http" && spelled != loopback {
		return target{}, fmt.Errorf("%s is plain HTTP; %w; %w", origin(u), errUnsafeAddress, errNameIssuer)
	}
	return t, nil
}

// vetDocument is vet for the MCP server's own description. The user chose that origin, so it may be
// plain HTTP: no credential goes with the request.
func (g guard) vetDocument(from *url.URL, raw string) (target, error) {
	if u, err := parseURL(raw); err == nil && origin(u) == origin(g.server) && origin(from) == origin(g.server) {
		return chosen(u), nil
	}
	return g.vet(from, raw)
}
