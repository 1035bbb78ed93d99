package oauth

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"golang.org/x/oauth2"
)

// errNoOAuth is for servers that want some other credential, such as an API key.
var errNoOAuth = errors.New("the server offers no OAuth login; if it needs a token or a key, send that in a header")

// Login has a person log in to the MCP server at serverURL, in place of any earlier login, and
// saves the result for [UserLogin]. It needs [WithBrowser].
func Login(ctx context.Context, serverURL string, opts ...LoginOption) error {
	u, l, err := openUser(ctx, serverURL, opts)
	if err != nil {
		return err
	}
	if !u.interactive() {
		return errors.New("a login needs oauth.WithBrowser")
	}
	c, err := u.fetchChallenge(ctx)
	if err != nil {
		return err
	}
	p, err := u.discover(ctx, l, c)
	if err != nil {
		return err
	}
	if p.guessed && c.status != http.StatusUnauthorized {
		return errNoOAuth
	}
	_, err = u.login(ctx, l, p, demand{challenge: c})
	return err
}

func openUser(ctx context.Context, serverURL string, opts []LoginOption) (*user, *logins, error) {
	s := loginSettings(opts)
	server, err := parseServer(serverURL)
	if err := errors.Join(err, s.err); err != nil {
		return nil, nil, err
	}
	l, err := loadLogins(ctx, s.store)
	return &user{settings: s, server: server}, l, err
}

// fetchChallenge returns the server's challenge to a stranger, which may say where its metadata is. An
// SSE or WebSocket endpoint answers only the GET.
func (u *user) fetchChallenge(ctx context.Context) (challenge, error) {
	probes := []struct{ method, body string }{
		{http.MethodPost, `{"jsonrpc":"2.0","id":1,"method":"ping"}`},
		{http.MethodGet, ""},
	}
	for _, probe := range probes {
		req, err := http.NewRequestWithContext(ctx, probe.method, u.server.String(), strings.NewReader(probe.body))
		if err != nil {
			return challenge{}, chosen(u.server).explain(err)
		}
		req.Header.Set("Accept", "application/json, text/event-stream")
		req.Header.Set("Content-Type", "application/json")
		resp, err := u.do(chosen(u.server), req)
		if err != nil {
			return challenge{}, fmt.Errorf("cannot reach the server: %w", err)
		}
		_ = resp.Body.Close()
		if c := challengeOf(resp); c.answerable(nil) {
			return c, nil
		}
	}
	return challenge{}, nil
}

// login runs the authorization code flow and saves the result.
func (u *user) login(ctx context.Context, l *logins, p *provider, d demand) (*grant, error) {
	if err := p.checkPKCE(); err != nil {
		return nil, err
	}
	g, err := p.newGrant(u.settings, d)
	if err != nil {
		return nil, err
	}
	// With no scope the server grants its defaults, which asking for this one alone would turn off.
	if len(g.Scopes) > 0 && slices.Contains(p.Scopes, offlineAccess) {
		g.Scopes = union(g.Scopes, []string{offlineAccess})
	}
	g.Client, err = u.knownClient(l, p)
	if err != nil {
		return nil, err
	}
	// Find out now, and not after the person's trouble, if the result cannot be saved.
	if err := updateLogins(ctx, u.store, func(*logins) bool { return false }); err != nil {
		return nil, err
	}
	g, err = u.askPerson(ctx, p, g)
	if err != nil {
		return nil, fmt.Errorf("logging in to %s: %w", shown(u.server), p.withRemedy(err))
	}
	err = updateLogins(ctx, u.store, func(l *logins) bool {
		l.put(g)
		return true
	})
	if err != nil {
		return nil, err
	}
	return g, nil
}

// knownClient returns the client to log in with, whose ID is empty if one has to be registered.
func (u *user) knownClient(l *logins, p *provider) (client, error) {
	c := u.client
	earlier := l.find(u.knows)
	hadOwnClient := earlier != nil && earlier.Client.Preregistered
	if hadOwnClient && (c.ID == "" || c.ID == earlier.Client.ID) {
		if sameIssuer(earlier.Issuer, p.Issuer) {
			c = earlier.Client
			c.Secret = cmp.Or(u.client.Secret, c.Secret)
			c.RedirectURL = cmp.Or(u.client.RedirectURL, c.RedirectURL)
			return c, nil
		}
		if c.ID != "" && u.issuer == "" {
			return c, issuerChanged(earlier.Issuer, p.Issuer)
		}
	}
	if c.Secret != "" {
		return c, p.mayGetSecret()
	}
	if c.ID == "" && p.TakesMetadataURL {
		c.ID = u.metadataURL
	}
	return c, nil
}

func (u *user) askPerson(ctx context.Context, p *provider, g *grant) (*grant, error) {
	page, err := p.endpoint("authorization", p.AuthorizationEndpoint)
	if err != nil {
		return nil, err
	}
	if err := p.checkName(ctx, page); err != nil {
		return nil, fmt.Errorf("the authorization endpoint: %w", err)
	}
	endpoint, err := p.endpoint("token", p.TokenEndpoint)
	if err != nil {
		return nil, err
	}
	back, err := listenForCallback(ctx, g.Client.RedirectURL)
	if err != nil {
		return nil, err
	}
	defer back.close()
	redirect := back.url
	if g.Client.ID == "" {
		g.Client, redirect, err = p.register(ctx, redirect, g.Scopes)
		if err != nil {
			return nil, err
		}
	}

	state, verifier := rand.Text(), oauth2.GenerateVerifier()
	config := oauth2.Config{
		ClientID:    g.Client.ID,
		Endpoint:    oauth2.Endpoint{AuthURL: page.String()},
		RedirectURL: redirect,
		Scopes:      g.Scopes,
	}
	parameters := []oauth2.AuthCodeOption{oauth2.S256ChallengeOption(verifier)}
	for name, values := range g.withResource(g.withParameters(url.Values{})) {
		parameters = append(parameters, oauth2.SetAuthURLParam(name, values[0]))
	}
	address := config.AuthCodeURL(state, parameters...)
	code, err := back.await(ctx, state, p.codeIn, func() error { return u.browser(address) })
	if err != nil {
		return nil, err
	}
	form := url.Values{
		"grant_type":    {"authorization_code"},
		"code":          {code},
		"code_verifier": {verifier},
		"redirect_uri":  {redirect},
	}
	return p.redeem(ctx, *g, tokenRequest{endpoint: endpoint, listed: p.AuthMethods, form: fixedForm(form)})
}

// codeIn reads the answer that the browser brings back. Nothing in it, not even an error, is
// believed unless it comes from the issuer that was asked, spelled exactly alike (RFC 9207).
func (p *provider) codeIn(answer url.Values) (string, error) {
	issuer := answer.Get("iss")
	isAskedIssuer := issuer == p.Issuer || fitsTenant(p.tenantIssuer, issuer)
	switch {
	case len(answer["iss"]) > 1, answer.Has("iss") && !isAskedIssuer:
		return "", fmt.Errorf("the answer came from the issuer %.200q, not from %.200q, so it was not used",
			issuer, p.Issuer)
	case !answer.Has("iss") && p.SendsIssuer:
		return "", fmt.Errorf("the answer does not name its issuer, as those from %.200q do, so it was not used",
			p.Issuer)
	case answer.Get("error") != "":
		return "", &Error{Code: answer.Get("error"), Description: answer.Get("error_description")}
	case answer.Get("code") == "":
		return "", errors.New("the answer has no authorization code")
	}
	return answer.Get("code"), nil
}
