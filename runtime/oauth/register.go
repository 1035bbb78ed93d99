package oauth

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
)

// registration is a request for a client id (RFC 7591).
type registration struct {
	Name            string   `json:"client_name"`
	ApplicationType string   `json:"application_type"`
	RedirectURIs    []string `json:"redirect_uris"`
	GrantTypes      []string `json:"grant_types"`
	ResponseTypes   []string `json:"response_types"`
	AuthMethod      string   `json:"token_endpoint_auth_method"`
	Scope           string   `json:"scope,omitzero"`
}

// register makes a client for one login, and returns it with the redirect URL that was accepted.
//
// An earlier login's client is not reused. It is tied to that login's port and scopes, and a server
// that has forgotten it shows the person an error page and tells us nothing.
func (p *provider) register(ctx context.Context, redirect string, scopes []string) (client, string, error) {
	if p.RegistrationEndpoint == "" {
		return client{}, "", fmt.Errorf("the authorization server %.200q does not register clients by itself; %w",
			p.Issuer, errOwnClient)
	}
	endpoint, err := p.endpoint("registration", p.RegistrationEndpoint)
	if err != nil {
		return client{}, "", err
	}
	request := registration{
		Name: "mcpgen", ApplicationType: "native", RedirectURIs: []string{redirect},
		GrantTypes: []string{"authorization_code", "refresh_token"}, ResponseTypes: []string{"code"},
		AuthMethod: authNone, Scope: strings.Join(scopes, " "),
	}
	for _, method := range []string{authBasic, authPost, authNone} {
		if slices.Contains(p.AuthMethods, method) {
			request.AuthMethod = method
		}
	}
	c, err := p.sendRegistration(ctx, endpoint, request)
	for request.amend(err) {
		c, err = p.sendRegistration(ctx, endpoint, request)
	}
	e, refused := refusal(err)
	notOAuth := errors.Is(err, errNoClientID) || (refused && e.Code == "")
	switch {
	case p.guessed && notOAuth:
		err = errNoOAuth
	case refused:
		err = fmt.Errorf("registering a client: %w; %w", err, errOwnClient)
	case err != nil:
		err = fmt.Errorf("registering a client: %w", err)
	}
	return c, request.RedirectURIs[0], err
}

// amend changes the part of r that err may object to, and reports whether there was one left.
func (r *registration) amend(err error) bool {
	e, refused := refusal(err)
	if !refused {
		return false
	}
	// AWS's firewall takes an IP address in a request for an attack.
	byName := strings.Replace(r.RedirectURIs[0], "//127.0.0.1:", "//localhost:", 1)
	blamesRedirect := e.Code == "invalid_redirect_uri" || isFirewallRefusal(err)
	if blamesRedirect && byName != r.RedirectURIs[0] {
		r.RedirectURIs = []string{byName}
		return true
	}
	// Keycloak refuses a scope that is not its own here, but gives a client with none all that it has.
	blamesScope := strings.Contains(e.Code, "scope") || e.Code == "invalid_client_metadata"
	if blamesScope && r.Scope != "" {
		r.Scope = ""
		return true
	}
	return false
}

var errNoClientID = errors.New("the reply has no client id")

func (p *provider) sendRegistration(ctx context.Context, endpoint target, request registration) (client, error) {
	body, err := json.Marshal(request)
	if err != nil {
		return client{}, err
	}
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, endpoint.String(), bytes.NewReader(body))
	if err != nil {
		return client{}, endpoint.explain(err)
	}
	req.Header.Set("Content-Type", "application/json")
	req.Header.Set("Accept", "application/json")
	resp, err := p.do(endpoint, req)
	if err != nil {
		return client{}, err
	}
	defer resp.Body.Close()
	body, err = readBody(resp)
	if err != nil {
		return client{}, err
	}
	var reply struct {
		ID          string `json:"client_id"`
		Secret      string `json:"client_secret"`
		AuthMethod  string `json:"token_endpoint_auth_method"`
		Error       string `json:"error"`
		Description string `json:"error_description"`
	}
	// A reply that is not JSON is judged by its status and by the id that it lacks.
	_ = decodeDocument(body, endpoint.URL, &reply)
	switch {
	case resp.StatusCode/100 != 2 || reply.Error != "":
		return client{}, &Error{Code: reply.Error, Description: reply.Description, StatusCode: resp.StatusCode}
	case reply.ID == "":
		return client{}, errNoClientID
	}
	return client{ID: reply.ID, Secret: reply.Secret, AuthMethod: reply.AuthMethod}, nil
}
