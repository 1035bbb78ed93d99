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
	return serviceIdentity(s, func(_ context.Context, p *provider, g *grant) (url.Values, error) {
		assertion, err := key.assertion(clientID, s.keyID, p.issuerMetadata)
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
func WorkloadIdentity(clientID string, token func(ctx context.Context, audience string) (string, error), opts ...ServiceOption) runtime.HTTPOption {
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
		return withScope(url.Values{"grant_type": {jwtBearerGrant}, "assertion": {strings.TrimSpace(assertion)}}, g.Scopes), nil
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
		assertion, err := s.requestToken(ctx, &tokenRequest{
			endpoint: chosen(endpoint),
			client:   client{ID: idp.ClientID, Secret: idp.ClientSecret},
			form: fixedForm(withScope(url.Values{
				"grant_type":           {"urn:ietf:params:oauth:grant-type:token-exchange"},
				"requested_token_type": {"urn:ietf:params:oauth:token-type:id-jag"},
				"subject_token_type":   {"urn:ietf:params:oauth:token-type:id_token"},
				"subject_token":        {idToken},
				"audience":             {p.Issuer},
				"resource":             {g.Resource},
			}, g.Scopes)),
		})
		if err != nil {
			return nil, fmt.Errorf("exchanging the ID token at %s: %w", origin(endpoint), err)
		}
		return url.Values{"grant_type": {jwtBearerGrant}, "assertion": {assertion.AccessToken}}, nil
	})
}

func serviceSettings(clientID, secret string, opts []ServiceOption) *settings {
	s := newSettings()
	s.client, s.replayable = client{ID: clientID, Secret: secret, Preregistered: true}, secret != ""
	for _, opt := range opts {
		opt.applyToService(s)
	}
	return s
}

// grantForm returns the parameters of a service's token request.
type grantForm func(ctx context.Context, p *provider, g *grant) (url.Values, error)

func serviceIdentity(s *settings, form grantForm) runtime.HTTPOption {
	return runtime.WithAuthorizer(&authorizer{settings: s, newIdentity: func(server *url.URL) identity {
		return &service{settings: s, guard: guard{s.network, server, s.issuer}, form: form}
	}})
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
func (*service) interactive() bool                     { return false }

func (s *service) renew(ctx context.Context, stale *grant) (*grant, error) {
	return s.request(ctx, s.provider.Load(), stale)
}

func (s *service) authorize(ctx context.Context, d demand) (*grant, error) {
	p, err := s.guard.discover(ctx, d.challenge, true)
	if err != nil || p.futile(s.settings, d) {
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
	next, err := p.redeem(ctx, *g, tokenRequest{endpoint: endpoint, listed: p.AuthMethods, form: func() (url.Values, error) { return s.form(ctx, p, g) }})
	if err != nil {
		return nil, fmt.Errorf("getting a token from %s: %w%s", origin(endpoint.URL), err, p.remedy(err))
	}
	return next, nil
}

// remedy returns the advice, if there is any, to add to a failed token request's error.
func (p *provider) remedy(err error) string {
	e, refused := refusal(err)
	switch {
	case !refused:
		return ""
	case e.Code == "invalid_client":
		return "; check the client's id and its secret or key"
	case e.Code == "invalid_scope":
		return "; choose the scopes with --oauth-scope or oauth.WithScopes"
	case e.Code == "" && p.guessed:
		return "; the server names no authorization server, so name it with --oauth-issuer or oauth.WithIssuer"
	}
	return ""
}

func issuerChanged(was, is string) error {
	return fmt.Errorf("the client is registered with %.200q, but the server now names %.200q; %s", was, is, trustRemedy)
}
