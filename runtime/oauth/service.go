package oauth

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"strings"
	"sync/atomic"

	"github.com/mcpgen/mcpgen/runtime"
)

const jwtBearerGrant = "urn:ietf:params:oauth:grant-type:jwt-bearer"

// ClientCredentials authorizes a transport as a service that has a client id and a secret.
//
// It needs [WithIssuer], unless the MCP server is on this machine: a remote one could otherwise have the
// secret sent to itself. Tokens of service identities are kept in memory only.
func ClientCredentials(clientID, secret string, opts ...ServiceOption) runtime.HTTPOption {
	s := serviceSettings(clientID, secret, opts)
	if clientID == "" || secret == "" {
		s.fail(errors.New("client credentials need both a client id and a secret"))
	}
	return serviceIdentity(s, func(_ context.Context, _ *provider, g *grant) (url.Values, error) {
		return withScope(url.Values{"grant_type": {"client_credentials"}}, g.Scopes), nil
	})
}

// PrivateKeyJWT is like [ClientCredentials] for a service that has a private key, with which it
// signs a short-lived JWT for each token. keyPEM holds an unencrypted RSA, ECDSA or Ed25519 key.
// As that JWT is good at one authorization server only, [WithIssuer] is optional.
func PrivateKeyJWT(clientID string, keyPEM []byte, opts ...ServiceOption) runtime.HTTPOption {
	s := serviceSettings(clientID, "", opts)
	if clientID == "" {
		s.fail(errors.New("a private key needs a client id"))
	}
	key, err := parseSigningKey(keyPEM)
	s.fail(err)
	s.signs = true
	return serviceIdentity(s, func(_ context.Context, p *provider, g *grant) (url.Values, error) {
		audience := p.Issuer
		if g.endpointAudience {
			audience = p.TokenEndpoint
		}
		assertion, err := key.assertion(clientID, s.keyID, audience, p.SigningAlgorithms)
		return withScope(url.Values{
			"grant_type":            {"client_credentials"},
			"client_assertion_type": {"urn:ietf:params:oauth:client-assertion-type:jwt-bearer"},
			"client_assertion":      {assertion},
		}, g.Scopes), err
	})
}

// WorkloadIdentity authorizes a transport with a JWT from the platform that the service runs on,
// such as Kubernetes or a CI system (RFC 7523). token is called for each access token, with the
// authorization server's issuer as the audience. clientID may be empty.
// It needs [WithIssuer], as [ClientCredentials] does.
func WorkloadIdentity(
	clientID string, token func(ctx context.Context, audience string) (string, error), opts ...ServiceOption,
) runtime.HTTPOption {
	s := serviceSettings(clientID, "", opts)
	s.replayable = true // the platform's JWT may ignore the audience
	if token == nil {
		s.fail(errors.New("a workload identity needs a function that returns its JWT"))
	}
	return serviceIdentity(s, func(ctx context.Context, p *provider, g *grant) (url.Values, error) {
		assertion, err := token(ctx, p.Issuer)
		if err != nil {
			return nil, fmt.Errorf("getting the workload's JWT: %w", err)
		}
		form := url.Values{"grant_type": {jwtBearerGrant}, "assertion": {strings.TrimSpace(assertion)}}
		return withScope(form, g.Scopes), nil
	})
}

// IdentityProvider is a company's single sign-on service, to which the user is logged in already.
type IdentityProvider struct {
	// TokenURL is its token endpoint.
	TokenURL string
	// ClientID and ClientSecret are your application's there. The secret may be empty.
	ClientID, ClientSecret string
	// IDToken returns the user's current OpenID Connect ID token.
	IDToken func(ctx context.Context) (string, error)
}

// Enterprise authorizes a transport by enterprise-managed authorization: idp exchanges the user's
// ID token for a grant, which the MCP server's authorization server accepts with no further login.
// clientID and secret are your application's at that authorization server.
// With a secret it needs [WithIssuer], as [ClientCredentials] does.
func Enterprise(clientID, secret string, idp IdentityProvider, opts ...ServiceOption) runtime.HTTPOption {
	s := serviceSettings(clientID, secret, opts)
	endpoint, err := parseURL(idp.TokenURL)
	if err != nil {
		s.fail(fmt.Errorf("the identity provider's TokenURL: %w", err))
	}
	if idp.IDToken == nil {
		s.fail(errors.New("the identity provider has no IDToken function"))
	}
	return serviceIdentity(s, func(ctx context.Context, p *provider, g *grant) (url.Values, error) {
		idToken, err := idp.IDToken(ctx)
		if err != nil {
			return nil, fmt.Errorf("getting the user's ID token: %w", err)
		}
		form := url.Values{
			"grant_type":           {"urn:ietf:params:oauth:grant-type:token-exchange"},
			"requested_token_type": {"urn:ietf:params:oauth:token-type:id-jag"},
			"subject_token_type":   {"urn:ietf:params:oauth:token-type:id_token"},
			"subject_token":        {idToken},
			"audience":             {p.Issuer},
		}
		assertion, err := s.requestToken(ctx, &tokenRequest{
			endpoint: chosen(endpoint),
			client:   client{ID: idp.ClientID, Secret: idp.ClientSecret},
			form:     fixedForm(withScope(g.withResource(form), g.Scopes)),
		})
		if err != nil {
			return nil, fmt.Errorf("exchanging the ID token at %s: %w", origin(endpoint), err)
		}
		return url.Values{"grant_type": {jwtBearerGrant}, "assertion": {assertion.AccessToken}}, nil
	})
}

func serviceSettings(clientID, secret string, opts []ServiceOption) *settings {
	s := newSettings()
	s.isService = true
	s.client = client{ID: clientID, Secret: secret, Preregistered: true}
	s.replayable = secret != ""
	for _, opt := range opts {
		opt.applyToService(s)
	}
	s.applyLimits()
	return s
}

// grantForm returns the parameters of a service's token request.
type grantForm func(ctx context.Context, p *provider, g *grant) (url.Values, error)

func serviceIdentity(s *settings, form grantForm) runtime.HTTPOption {
	newService := func(s *settings, server *url.URL) identity {
		return &service{settings: s, guard: guard{s.network, server, s.issuer, s.dialect}, form: form}
	}
	return runtime.WithAuthorizer(&authorizer{settings: s, newIdentity: newService})
}

// service is an identity that gets each token from its own credentials.
type service struct {
	settings *settings
	guard    guard
	form     grantForm
	// provider is the one that has been sent the credentials. No other issuer is.
	provider atomic.Pointer[provider]
}

func (*service) saved(context.Context) (*grant, error) { return nil, nil }
func (*service) renewable(*grant) bool                 { return true }
func (*service) retrySave(context.Context, *grant)     {}
func (*service) interactive() bool                     { return false }

func (s *service) renew(ctx context.Context, stale *grant) (*grant, error) {
	return s.request(ctx, s.provider.Load(), stale)
}

func (s *service) authorize(ctx context.Context, d demand) (*grant, error) {
	p, err := s.guard.discover(ctx, d.challenge, true)
	if err != nil || p.isFutile(s.settings, d) {
		return nil, err
	}
	if first := s.provider.Load(); first != nil && !sameIssuer(first.Issuer, p.Issuer) {
		return nil, issuerChanged(first.Issuer, p.Issuer)
	}
	if s.settings.replayable {
		if err := p.mayGetSecret(); err != nil {
			return nil, err
		}
	}
	g, err := p.newGrant(s.settings, d)
	if err != nil {
		return nil, err
	}
	g.Client = s.settings.client
	s.provider.Store(p)
	return s.request(ctx, p, g)
}

func (s *service) request(ctx context.Context, p *provider, g *grant) (*grant, error) {
	endpoint, err := p.endpoint("token", p.TokenEndpoint)
	if err != nil {
		return nil, err
	}
	redeem := func(g grant) (*grant, error) {
		form := func() (url.Values, error) {
			values, err := s.form(ctx, p, &g)
			if err != nil {
				return nil, err
			}
			return g.withParameters(values), nil
		}
		return p.redeem(ctx, g, tokenRequest{endpoint: endpoint, listed: p.AuthMethods, form: form})
	}
	next, err := redeem(*g)
	// The standard wants a JWT addressed to the issuer; Okta and Entra ID want the token endpoint.
	// Such a JWT goes only to the endpoint that it names, so no other server can use it there.
	if s.settings.signs && !g.endpointAudience && isClientRefused(err) {
		addressed := *g
		addressed.endpointAudience = true
		next, err = redeem(addressed)
	}
	if err != nil {
		return nil, fmt.Errorf("getting a token from %s: %w", origin(endpoint.URL), p.withRemedy(err))
	}
	return next, nil
}
