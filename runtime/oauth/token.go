package oauth

import (
	"cmp"
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"golang.org/x/oauth2"
	"golang.org/x/oauth2/clientcredentials"

	"github.com/mcpgen/mcpgen/internal/redact"
)

// The ways in which a client proves itself at the token endpoint.
const (
	authNone  = "none"
	authBasic = "client_secret_basic"
	authPost  = "client_secret_post"
)

// tokenRequest is one grant at one token endpoint.
type tokenRequest struct {
	endpoint target
	client   client
	// listed are the authentication methods that the endpoint says it takes.
	listed []string
	// form returns the parameters anew for each try, since an assertion is good once.
	form    func() (url.Values, error)
	dpopKey []byte
}

// methods returns the ways to try. Servers that list both ways to send a secret often hold each
// client to one, and do not say which.
func (r *tokenRequest) methods() []string {
	switch {
	case r.client.Secret == "":
		return []string{authNone}
	case r.client.AuthMethod != "":
		return []string{r.client.AuthMethod}
	}
	basic, post := slices.Contains(r.listed, authBasic), slices.Contains(r.listed, authPost)
	switch {
	case basic && !post:
		return []string{authBasic}
	case post && !basic:
		return []string{authPost}
	case !basic && !r.client.Preregistered && slices.Contains(r.listed, authNone):
		return []string{authNone, authPost}
	}
	return []string{authBasic, authPost}
}

// requestToken sends r, and records in r.client the method that worked.
func (n network) requestToken(ctx context.Context, r *tokenRequest) (*oauth2.Token, error) {
	httpClient, err := n.client(ctx, r.endpoint)
	if err != nil {
		return nil, err
	}
	if r.dpopKey != nil {
		httpClient.Transport = &provingTransport{key: r.dpopKey, next: httpClient.Transport}
	}
	ctx = context.WithValue(ctx, oauth2.HTTPClient, httpClient)
	var token *oauth2.Token
	for _, method := range r.methods() {
		r.client.AuthMethod = method
		token, err = r.send(ctx)
		if refusedWith(err, "use_dpop_nonce") {
			token, err = r.send(ctx)
		}
		if !isClientRefused(err) {
			break
		}
	}
	return token, err
}

// isClientRefused reports whether the token endpoint did not believe who the client is.
func isClientRefused(err error) bool {
	e, refused := refusal(err)
	return refused && (e.Code == "invalid_client" || e.StatusCode == http.StatusUnauthorized)
}

// send uses clientcredentials for every grant type, as only it takes both a grant type and extra
// parameters: oauth2.Config cannot add "resource" to a refresh.
func (r *tokenRequest) send(ctx context.Context) (*oauth2.Token, error) {
	form, err := r.form()
	if err != nil {
		return nil, err
	}
	config := clientcredentials.Config{
		ClientID:       r.client.ID,
		TokenURL:       r.endpoint.String(),
		EndpointParams: form,
		AuthStyle:      oauth2.AuthStyleInParams,
	}
	if r.client.AuthMethod != authNone {
		config.ClientSecret = r.client.Secret
	}
	if r.client.AuthMethod == authBasic {
		config.AuthStyle = oauth2.AuthStyleInHeader
	}
	token, err := config.Token(ctx)
	if reply, ok := errors.AsType[*oauth2.RetrieveError](err); ok {
		// The library's error would print the whole body.
		sent := r.secrets(form)
		return nil, &Error{
			Code:        sent.Text(reply.ErrorCode),
			Description: sent.Text(reply.ErrorDescription),
			StatusCode:  reply.Response.StatusCode,
		}
	}
	return token, r.endpoint.explain(err)
}

func (r *tokenRequest) secrets(form url.Values) *redact.Set {
	secrets := new(redact.Set)
	for key := range strings.FieldsSeq("code code_verifier refresh_token assertion client_assertion subject_token") {
		secrets.Add(form.Get(key))
	}
	if r.client.Secret != "" {
		basic := url.QueryEscape(r.client.ID) + ":" + url.QueryEscape(r.client.Secret)
		secrets.Add(r.client.Secret, base64.StdEncoding.EncodeToString([]byte(basic)))
	}
	return secrets
}

// redeem sends r for g's client and resource, and returns g with the tokens that come back.
func (n network) redeem(ctx context.Context, g grant, r tokenRequest) (*grant, error) {
	form := r.form
	r.client, r.dpopKey = g.Client, g.DPoPKey
	r.form = func() (url.Values, error) {
		values, err := form()
		if err != nil {
			return nil, err
		}
		return g.withResource(values), nil
	}
	issuedAt := time.Now()
	token, err := n.requestToken(ctx, &r)
	if err != nil {
		return nil, err
	}
	if strings.ContainsFunc(token.AccessToken, func(r rune) bool { return r < ' ' || r > '~' }) {
		return nil, fmt.Errorf("%s issued a token that no HTTP header can hold", origin(r.endpoint.URL))
	}
	g.Client, g.fetched = r.client, true
	g.tokens = tokens{
		AccessToken:  token.AccessToken,
		TokenType:    "Bearer",
		RefreshToken: cmp.Or(token.RefreshToken, g.RefreshToken),
		IssuedAt:     issuedAt.UTC(),
		ExpiresAt:    token.Expiry.UTC(),
	}
	if g.DPoPKey != nil && strings.EqualFold(token.TokenType, dpopScheme) {
		g.TokenType = dpopScheme
	}
	if granted, ok := token.Extra("scope").(string); ok && len(g.Scopes) == 0 {
		g.Scopes = strings.Fields(granted)
	}
	return &g, nil
}

func fixedForm(values url.Values) func() (url.Values, error) {
	return func() (url.Values, error) { return values, nil }
}

// withScope adds the scope parameter, unless there are no scopes.
func withScope(values url.Values, scopes []string) url.Values {
	if len(scopes) > 0 {
		values.Set("scope", strings.Join(scopes, " "))
	}
	return values
}
