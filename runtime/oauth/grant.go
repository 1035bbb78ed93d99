package oauth

import (
	"cmp"
	"maps"
	"net/url"
	"time"
)

// grant is a token with all that is needed to renew it. A saved login is one of these, so its JSON
// is the store's format. A grant is not changed once requests can see it.
type grant struct {
	Issuer   string `json:"issuer"`
	Resource string `json:"resource"`
	// Servers are the MCP servers that were seen to be this resource. They get the token unasked.
	Servers []string `json:"servers"`
	// IssuerNamed records that the user, not the server, chose the issuer.
	IssuerNamed        bool   `json:"issuer_named,omitzero"`
	TokenEndpoint      string `json:"token_endpoint"`
	RevocationEndpoint string `json:"revocation_endpoint,omitzero"`
	Client             client `json:"client"`
	// DPoPKey is the P-256 private scalar to which the tokens are bound, if they are.
	DPoPKey []byte   `json:"dpop_p256_key,omitzero"`
	Scopes  []string `json:"scopes,omitempty"`
	dialect
	tokens

	// storedToken is the refresh token that the store had when this grant, or its forerunner, was read.
	storedToken string
	// endpointAudience says that a service's JWT names the token endpoint, and not the issuer.
	endpointAudience bool
	// fetched is set when this process got the tokens from the issuer, and not from the store.
	fetched bool
}

// dialect is what the user has said that a provider wants beyond the standard.
type dialect struct {
	// ResourceParameter is sent in place of the resource's URL, unless it is empty or [NoResource].
	ResourceParameter string            `json:"resource_parameter,omitzero"`
	Parameters        map[string]string `json:"parameters,omitempty"`
}

// over returns d, with what it leaves unsaid taken from an earlier login's dialect.
func (d dialect) over(earlier dialect) dialect {
	parameters := map[string]string{}
	maps.Copy(parameters, earlier.Parameters)
	maps.Copy(parameters, d.Parameters)
	return dialect{cmp.Or(d.ResourceParameter, earlier.ResourceParameter), parameters}
}

// metBy reports whether a saved login was made with all that d says.
func (d dialect) metBy(saved dialect) bool {
	merged := d.over(saved)
	return merged.ResourceParameter == saved.ResourceParameter && maps.Equal(merged.Parameters, saved.Parameters)
}

// withResource adds the resource parameter to a request for g.
func (g *grant) withResource(values url.Values) url.Values {
	if g.ResourceParameter != NoResource {
		values.Set("resource", cmp.Or(g.ResourceParameter, g.Resource))
	}
	return values
}

// withParameters adds the user's own parameters to a request for g.
func (g *grant) withParameters(values url.Values) url.Values {
	for name, value := range g.Parameters {
		values.Set(name, value)
	}
	return values
}

type tokens struct {
	AccessToken  string    `json:"access_token,omitzero"`
	TokenType    string    `json:"token_type,omitzero"`
	RefreshToken string    `json:"refresh_token,omitzero"`
	IssuedAt     time.Time `json:"issued_at,omitzero"`
	ExpiresAt    time.Time `json:"expires_at,omitzero"`
}

// client is how the authorization server knows us.
type client struct {
	ID     string `json:"id"`
	Secret string `json:"secret,omitzero"`
	// AuthMethod is how the client proves itself at the token endpoint, once that is known.
	AuthMethod  string `json:"auth_method,omitzero"`
	RedirectURL string `json:"redirect_url,omitzero"`
	// Preregistered marks a client that the user gave, which serves for later logins too.
	Preregistered bool `json:"preregistered,omitzero"`
}

// due reports whether the token is in the last tenth of its life, or its last minute if that is
// shorter. The wall clock decides, as the monotonic one stops while a laptop sleeps.
func (t tokens) due() bool {
	if t.ExpiresAt.IsZero() {
		return false
	}
	margin := min(t.ExpiresAt.Sub(t.IssuedAt)/10, time.Minute)
	return !time.Now().Round(0).Before(t.ExpiresAt.Add(-margin))
}

// newGrant starts a grant, which has no tokens yet, that answers d.
func (p *provider) newGrant(s *settings, d demand) (*grant, error) {
	g := &grant{
		Issuer:        p.Issuer,
		IssuerNamed:   p.issuer != "",
		Resource:      p.resource.Resource,
		Servers:       []string{name(p.server)},
		TokenEndpoint: p.TokenEndpoint,
		Scopes:        p.scopesFor(s, d),
		dialect:       p.dialect,
	}
	// Revocation sends the client's secret too, so it is kept only where that goes anyway.
	token, err := p.endpoint("token", p.TokenEndpoint)
	if err != nil {
		return nil, err
	}
	if revoke, err := parseURL(p.RevocationEndpoint); err == nil && origin(revoke) == origin(token.URL) {
		g.RevocationEndpoint = p.RevocationEndpoint
	}
	onlyDPoPOffered := d.dpop && !d.bearer
	hadDPoP := d.held != nil && d.held.DPoPKey != nil
	if s.dpop || p.resource.DPoPRequired || onlyDPoPOffered || hadDPoP {
		g.DPoPKey, err = newDPoPKey()
	}
	return g, err
}

func (p *provider) scopesFor(s *settings, d demand) []string {
	named := d.scopes
	if len(named) == 0 {
		named = p.resource.Scopes
	}
	switch {
	case d.held != nil && d.needsScopes():
		return union(d.held.Scopes, s.allowed(named))
	case len(s.scopes) > 0:
		return s.scopes
	case len(s.limits.Scopes) > 0:
		return s.limits.Scopes
	}
	return named
}

// issued reports whether g came from this provider for this resource.
func (p *provider) issued(g *grant) bool {
	return sameIssuer(g.Issuer, p.Issuer) && g.Resource == p.resource.Resource
}

// isFutile reports whether a new grant would be no different from the one that the server refused.
func (p *provider) isFutile(s *settings, d demand) bool {
	switch {
	case d.held == nil || !p.issued(d.held):
		return false
	case d.needsScopes():
		return len(p.scopesFor(s, d)) == len(union(d.held.Scopes))
	}
	return d.renewed
}
