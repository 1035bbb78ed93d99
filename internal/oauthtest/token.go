package oauthtest

import (
	"net/http"
	"net/url"

	"golang.org/x/oauth2"
)

func (p *Provider) token(w http.ResponseWriter, r *http.Request) {
	client, ok := p.authenticate(r)
	if !ok {
		Refuse(w, http.StatusUnauthorized, "invalid_client")
		return
	}
	var key string
	if r.Header.Get("DPoP") != "" {
		var problem string
		key, problem = checkProof(w, r, "")
		if problem != "" {
			Refuse(w, http.StatusBadRequest, problem)
			return
		}
	}
	l, refreshable := p.loginFor(r.Form, client, key)
	isTheirs := l != nil && !l.ended && l.client == client && l.dpopKey == key
	if !isTheirs || l.resource == "" || l.resource != r.Form.Get("resource") {
		Refuse(w, http.StatusBadRequest, "invalid_grant")
		return
	}
	token := p.newSecret("access")
	p.access[token] = l
	reply := map[string]any{"access_token": token, "token_type": "bearer", "expires_in": 3600}
	if key != "" {
		reply["token_type"] = "DPoP"
	}
	if refreshable && !p.NoRefresh {
		l.refreshToken = p.newSecret("refresh")
		p.refresh[l.refreshToken], reply["refresh_token"] = l, l.refreshToken
	}
	WriteJSON(w, http.StatusOK, reply)
}

func (p *Provider) loginFor(form url.Values, client, dpopKey string) (l *login, refreshable bool) {
	switch form.Get("grant_type") {
	case "authorization_code":
		asked := p.codes[form.Get("code")]
		delete(p.codes, form.Get("code"))
		verified := asked.Get("code_challenge") == oauth2.S256ChallengeFromVerifier(form.Get("code_verifier"))
		if verified && asked.Get("redirect_uri") == form.Get("redirect_uri") {
			l = &login{client: asked.Get("client_id"), resource: asked.Get("resource"), scope: asked.Get("scope")}
			l.dpopKey = dpopKey
			return l, true
		}
	case "refresh_token":
		l = p.refresh[form.Get("refresh_token")]
		if l != nil && l.refreshToken != form.Get("refresh_token") {
			l.ended = true
		}
		return l, true
	case "urn:ietf:params:oauth:grant-type:jwt-bearer":
		if p.Assertion == nil || p.Assertion(form) != nil {
			break
		}
		fallthrough
	case "client_credentials":
		return &login{client: client, resource: form.Get("resource"), scope: form.Get("scope"), dpopKey: dpopKey}, false
	}
	return nil, false
}

func (p *Provider) authenticate(r *http.Request) (client string, ok bool) {
	client, secret := r.Form.Get("client_id"), r.Form.Get("client_secret")
	if user, password, basic := r.BasicAuth(); basic {
		client, _ = url.QueryUnescape(user)
		secret, _ = url.QueryUnescape(password)
	}
	if r.Form.Has("client_assertion") {
		return client, p.Assertion != nil && p.Assertion(r.Form) == nil
	}
	want, known := p.Clients[client]
	return client, known && secret == want
}
