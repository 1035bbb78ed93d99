package oauth

import (
	"errors"
	"net/netip"
	"net/url"
	"testing"
)

// These tests judge addresses without any network.

func mustParse(t *testing.T, raw string) *url.URL {
	t.Helper()
	u, err := url.Parse(raw)
	if err != nil {
		t.Fatal(err)
	}
	return u
}

func TestZones(t *testing.T) {
	for want, hosts := range map[zone][]string{
		public:   {"example.com", "localhost.example.com", "203.0.113.7", "2001:db8::1", "64:ff9b::cb00:7107", "1password.example"},
		private:  {"10.1.2.3", "172.16.0.1", "192.168.1.1", "100.64.0.1", "fd00::1", "fec0::1", "::ffff:10.0.0.1", "64:ff9b::a00:1"},
		loopback: {"localhost", "LOCALHOST.", "app.localhost", "127.0.0.1", "127.9.9.9", "::1", "::ffff:127.0.0.1"},
		special:  {"169.254.0.1", "fe80::1%eth0", "0.0.0.0", "0.1.2.3", "::", "224.0.0.1", "255.255.255.255", "127.1", "2130706433", "0x7f000001", "0177.0.0.1", "127.0.0.1."},
	} {
		for _, host := range hosts {
			if got := zoneOfHost(host); got != want {
				t.Errorf("%s is %v, want %v", host, got, want)
			}
		}
	}
}

func TestVet(t *testing.T) {
	const remote, intranet, local = "https://mcp.example/mcp", "https://10.0.0.1/mcp", "http://localhost:3000/mcp"
	for _, test := range []struct {
		server, issuer, from string
		allowed, refused     []string
	}{
		{server: remote, allowed: []string{"https://as.example/a?b=c", "HTTPS://MCP.example:443/x"}, refused: []string{
			"http://as.example", "http://mcp.example", "https://localhost", "http://127.0.0.1:8080", "https://[::1]", "https://10.0.0.2", "https://169.254.0.1",
			"https://2130706433", "https://①②⑦.0.0.1", "https://as.example@127.0.0.1", "https://127.0.0.1\\@as.example", "https://user:pw@as.example",
			"file:///etc/hosts", "javascript:alert(1)", "ms-settings:privacy", "vscode://x/y", "--help", "//as.example", "https://as.example/a b", "https://as.example/#x", "",
		}},
		{server: intranet, allowed: []string{"https://10.0.0.2", "https://as.example"}, refused: []string{"http://10.0.0.2", "https://127.0.0.1", "https://169.254.0.1"}},
		{server: local, allowed: []string{"http://127.0.0.1:9000", "https://10.0.0.2", "https://as.example"}, refused: []string{"http://10.0.0.2", "http://as.example", "https://169.254.0.1"}},
		{server: local, from: "https://as.example", allowed: []string{"https://token.example"}, refused: []string{"http://localhost:3000/token", "https://10.0.0.2"}},
		{server: "http://mcp.example/mcp", refused: []string{"http://mcp.example/token"}},
		{server: remote, issuer: "http://keycloak:8080/realm", allowed: []string{"http://keycloak:8080/token"}, refused: []string{"http://keycloak:9090", "https://10.0.0.2"}},
		{server: remote, issuer: "https://sso.example", from: "https://sso.example", allowed: []string{"https://10.0.0.2"}, refused: []string{"https://localhost", "http://10.0.0.2"}},
	} {
		g := guard{server: mustParse(t, test.server), issuer: test.issuer}
		from := g.server
		if test.from != "" {
			from = mustParse(t, test.from)
		}
		for _, raw := range test.allowed {
			if _, err := g.vet(from, raw); err != nil {
				t.Errorf("%s may name %s, but: %v", from, raw, err)
			}
		}
		for _, raw := range test.refused {
			if _, err := g.vet(from, raw); !errors.Is(err, errUnsafeAddress) {
				t.Errorf("%s may not name %s, but got %v", from, raw, err)
			}
		}
	}
}

func TestAPublicNameMustResolveToAPublicAddress(t *testing.T) {
	g := guard{server: mustParse(t, "https://mcp.example/mcp")}
	issuer, err := g.vet(g.server, "https://as.example")
	if err != nil {
		t.Fatal(err)
	}
	for addr, allowed := range map[string]bool{"203.0.113.7": true, "10.0.0.2": false, "127.0.0.1": false, "169.254.0.1": false, "fd00::1": false} {
		if err := issuer.admit(zoneOfAddr(netip.MustParseAddr(addr))); (err == nil) != allowed {
			t.Errorf("%s: %v", addr, err)
		}
	}
}

func TestCovers(t *testing.T) {
	server := canonical(mustParse(t, "wss://MCP.example:443/team/mcp?project=a"))
	for resource, want := range map[string]bool{
		"https://mcp.example": true, "https://mcp.example/": true, "https://mcp.example/team": true, "wss://mcp.example/team/mcp/": true,
		"https://mcp.example/team/mcp?project=a": true, "https://mcp.example/team/mcp?project=b": false,
		"https://mcp.example/te": false, "https://mcp.example/other": false, "https://mcp.example/team/mcp/deeper": false,
		"http://mcp.example": false, "https://mcp.example:8443": false, "https://mcp": false, "https://mcp.example#x": false, "https:/": false, "": false,
	} {
		if covers(resource, server) != want {
			t.Errorf("covers(%q) = %v", resource, !want)
		}
	}
}
