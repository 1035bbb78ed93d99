package oauth

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/mcpgen/mcpgen/internal/redact"
)

const (
	resourceWellKnown = "/.well-known/oauth-protected-resource"
	issuerWellKnown   = "/.well-known/oauth-authorization-server"
	openIDWellKnown   = "/.well-known/openid-configuration"
)

// resourceMetadata is an MCP server's description of its protection (RFC 9728).
type resourceMetadata struct {
	Resource     string   `json:"resource"`
	Issuers      []string `json:"authorization_servers"`
	Scopes       []string `json:"scopes_supported"`
	DPoPRequired bool     `json:"dpop_bound_access_tokens_required"`

	// at is where the document was found, or nil for a server that has none.
	at *url.URL
}

// issuerMetadata is an authorization server's description of itself (RFC 8414).
type issuerMetadata struct {
	Issuer                string   `json:"issuer"`
	AuthorizationEndpoint string   `json:"authorization_endpoint"`
	TokenEndpoint         string   `json:"token_endpoint"`
	RegistrationEndpoint  string   `json:"registration_endpoint"`
	RevocationEndpoint    string   `json:"revocation_endpoint"`
	Scopes                []string `json:"scopes_supported"`
	ChallengeMethods      []string `json:"code_challenge_methods_supported"`
	AuthMethods           []string `json:"token_endpoint_auth_methods_supported"`
	SigningAlgorithms     []string `json:"token_endpoint_auth_signing_alg_values_supported"`
	TakesMetadataURL      bool     `json:"client_id_metadata_document_supported"`
	SendsIssuer           bool     `json:"authorization_response_iss_parameter_supported"`

	// at is where the document was found, and so the party that named the endpoints.
	at *url.URL
	// guessed is set when there is no document, and the endpoints are the defaults of 2025-03-26.
	guessed bool
	// tenantIssuer is the issuer as a document for several tenants gives it, with a placeholder.
	tenantIssuer string
}

// provider is all that discovery learns about a server.
type provider struct {
	guard
	issuerMetadata
	resource resourceMetadata
}

func (p *provider) endpoint(kind, raw string) (target, error) {
	if raw == "" {
		return target{}, fmt.Errorf("the authorization server %.200q names no %s endpoint", p.Issuer, kind)
	}
	t, err := p.vet(p.at, raw)
	if err != nil {
		return target{}, fmt.Errorf("the %s endpoint: %w", kind, err)
	}
	return t, nil
}

// mayGetSecret refuses a secret to an issuer that a remote server chose. The secret belongs to one issuer,
// only the user knows which, and a server that named another could then act as the client anywhere.
func (p *provider) mayGetSecret() error {
	if p.issuer != "" || zoneOfHost(p.server.Hostname()) == loopback {
		return nil
	}
	return fmt.Errorf("the server wants your client's credentials sent to %.200q; "+
		"if that is where the client is registered, name it with %w", redact.Location(p.Issuer), issuerSetting)
}

// checkPKCE refuses a login at a provider that may ignore the code challenge. Entra ID and Cognito
// check it but do not say so; the user who names the issuer vouches for that.
func (p *provider) checkPKCE() error {
	switch {
	case slices.Contains(p.ChallengeMethods, "S256"):
		return nil
	case len(p.ChallengeMethods) > 0:
		return fmt.Errorf("the authorization server %.200q does not offer PKCE with S256, which a safe login needs; "+
			"use a token or a service identity", p.Issuer)
	case p.issuer == "":
		return fmt.Errorf("the authorization server %.200q does not say that it checks PKCE, "+
			"which a safe login needs; if it does, as Entra ID and Cognito do, name it with %w",
			p.Issuer, issuerSetting)
	}
	return nil
}

// discover finds the authorization server for g.server. confidential says that the client holds a
// credential of its own, which must reach no other party than the issuer that the user named.
func (g guard) discover(ctx context.Context, c challenge, confidential bool) (*provider, error) {
	resource, err := g.findResource(ctx, c.metadataURL)
	if err != nil {
		return nil, fmt.Errorf("reading the server's OAuth metadata: %w", err)
	}
	var issuer issuerMetadata
	if g.issuer == "" {
		issuer, err = g.advertisedIssuer(ctx, resource)
	} else {
		issuer, err = g.namedIssuer(ctx, resource, confidential)
	}
	if err != nil {
		return nil, fmt.Errorf("finding the authorization server: %w", err)
	}
	return &provider{g, issuer, resource}, nil
}

func (g guard) findResource(ctx context.Context, hint string) (resourceMetadata, error) {
	root := origin(g.server)
	candidates := []string{root + resourceWellKnown + trimmedPath(g.server), root + resourceWellKnown}
	candidates = append(candidates, g.beneathServer(resourceWellKnown)...)
	if hint != "" {
		if strings.HasPrefix(hint, "/") {
			hint = root + hint
		}
		candidates = slices.Insert(candidates, 0, hint)
	}
	var doc resourceMetadata
	at, err := g.findDocument(ctx, g.server, candidates, &doc)
	switch {
	case errors.Is(err, errAbsent) && hint == "":
		return resourceMetadata{Resource: name(g.server)}, nil
	case errors.Is(err, errAbsent):
		return doc, fmt.Errorf("there is none at %.200q, where the server says it is", redact.URL(hint))
	case err != nil:
		return doc, err
	case len(doc.Issuers) == 0 && g.issuer == "":
		return doc, fmt.Errorf("it names no authorization server; name one with %w", issuerSetting)
	}
	if !covers(doc.Resource, g.server) {
		if err := g.checkOtherResource(doc.Resource); err != nil {
			return doc, err
		}
		doc.Resource = name(g.server) // so that the token goes to this server alone
	}
	doc.at = at
	return doc, nil
}

// checkOtherResource judges metadata that describes something other than the server's URL. A server
// could claim another's name to get its tokens, so only the user can accept one.
func (g guard) checkOtherResource(resource string) error {
	chosen := g.dialect.ResourceParameter
	isProviderName := resource != "" && !strings.HasPrefix(strings.ToLower(resource), "http")
	switch {
	case chosen != "" && chosen == resource, chosen != "" && isProviderName:
		return nil
	case isProviderName:
		return fmt.Errorf("it describes the resource %.200q, not %s; if that is the provider's name for this server, "+
			"give it with %w", redact.Location(resource), shown(g.server), resourceSetting)
	}
	return fmt.Errorf("it describes the resource %.200q, not %s; check the server's URL, or if both are this server, "+
		"give the first with %w", redact.URL(resource), shown(g.server), resourceSetting)
}

// beneathServer lists the places where a server that is mounted under a path, and cannot serve the
// root, puts a well-known document. Its URL is that path or one step below.
func (g guard) beneathServer(wellKnown string) []string {
	mount := trimmedPath(g.server)
	parent, _ := path.Split(mount)
	root := origin(g.server)
	return []string{root + mount + wellKnown, root + strings.TrimSuffix(parent, "/") + wellKnown}
}

// advertisedIssuer returns the first authorization server that the MCP server names and that works.
func (g guard) advertisedIssuer(ctx context.Context, resource resourceMetadata) (issuerMetadata, error) {
	if resource.at == nil {
		return g.ownIssuer(ctx)
	}
	var failures []error
	for _, issuer := range resource.Issuers[:min(len(resource.Issuers), 3)] {
		doc, err := g.readIssuer(ctx, resource.at, issuer, issuer)
		if err == nil {
			return doc, nil
		}
		failures = append(failures, err)
	}
	return issuerMetadata{}, errors.Join(failures...)
}

// ownIssuer serves MCP servers of revision 2025-03-26, which are their own authorization server.
func (g guard) ownIssuer(ctx context.Context) (issuerMetadata, error) {
	root := origin(g.server)
	doc, err := g.fetchIssuer(ctx, g.server, root)
	if errors.Is(err, errAbsent) {
		return issuerMetadata{
			Issuer:                root,
			AuthorizationEndpoint: root + "/authorize",
			TokenEndpoint:         root + "/token",
			RegistrationEndpoint:  root + "/register",
			ChallengeMethods:      []string{"S256"},
			at:                    g.server,
			guessed:               true,
		}, nil
	}
	if err == nil && !strings.HasPrefix(doc.Issuer+"/", root+"/") {
		err = issuerMismatch(root, doc.Issuer)
	}
	return doc, err
}

// namedIssuer returns the authorization server that the user named. Some providers describe it at
// another address, which the MCP server advertises; that description is preferred, as it may have
// endpoints made for MCP clients.
func (g guard) namedIssuer(ctx context.Context, resource resourceMetadata, confidential bool) (issuerMetadata, error) {
	advertised, from := resource.Issuers, resource.at
	if from == nil {
		advertised, from = []string{origin(g.server)}, g.server
	}
	isNamed := func(issuer string) bool { return sameIssuer(issuer, g.issuer) }
	if len(advertised) > 0 && !slices.ContainsFunc(advertised, isNamed) {
		doc, readErr := g.readIssuer(ctx, from, advertised[0], g.issuer)
		token, parseErr := url.Parse(doc.TokenEndpoint)
		isValid := readErr == nil && parseErr == nil
		if isValid && (!confidential || g.named(token)) {
			return doc, nil
		}
	}
	return g.readIssuer(ctx, g.server, g.issuer, g.issuer)
}

// readIssuer returns the metadata at address, which must be that of want.
func (g guard) readIssuer(ctx context.Context, from *url.URL, address, want string) (issuerMetadata, error) {
	doc, err := g.fetchIssuer(ctx, from, address)
	if err == nil && !sameIssuer(doc.Issuer, want) {
		err = issuerMismatch(address, doc.Issuer)
	}
	return doc, err
}

func (g guard) fetchIssuer(ctx context.Context, from *url.URL, address string) (issuerMetadata, error) {
	var doc issuerMetadata
	issuer, err := g.vetDocument(from, address)
	if err != nil {
		return doc, err
	}
	root, tenant := origin(issuer.URL), trimmedPath(issuer.URL)
	candidates := []string{
		root + issuerWellKnown + tenant,
		root + openIDWellKnown + tenant,
		root + tenant + openIDWellKnown,
		root + tenant + issuerWellKnown,
	}
	if root == origin(g.server) {
		candidates = append(candidates, g.beneathServer(issuerWellKnown)...)
	}
	doc.at, err = g.findDocument(ctx, from, candidates, &doc)
	if errors.Is(err, errAbsent) {
		err = fmt.Errorf("%s publishes %w; name the provider's issuer URL with %w",
			name(issuer.URL), err, issuerSetting)
	}
	if fitsTenant(doc.Issuer, address) {
		doc.tenantIssuer, doc.Issuer = doc.Issuer, address
	}
	return doc, err
}

func issuerMismatch(address, claimed string) error {
	return fmt.Errorf("the metadata of %.200q gives its issuer as %.200q; %w",
		redact.Location(address), redact.Location(claimed), errNameIssuer)
}
