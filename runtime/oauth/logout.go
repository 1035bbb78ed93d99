package oauth

import (
	"cmp"
	"context"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"
)

const revokeTimeout = 5 * time.Second

// Logout deletes the saved logins that serve the MCP server at serverURL, and reports whether there
// were any. It also asks the authorization server to revoke them, but does not depend on the answer.
func Logout(ctx context.Context, serverURL string, opts ...LoginOption) (bool, error) {
	u, l, err := openUser(ctx, serverURL, opts)
	if err != nil {
		return false, err
	}
	serves := func(g *grant) bool { return covers(g.Resource, u.server) || slices.Contains(g.Servers, name(u.server)) }
	if l.find(serves) == nil {
		return false, nil
	}
	var deleted []*grant
	err = updateLogins(ctx, u.store, func(l *logins) bool {
		deleted = slices.DeleteFunc(slices.Clone(l.Grants), func(g *grant) bool { return !serves(g) })
		l.Grants = slices.DeleteFunc(l.Grants, serves)
		return true
	})
	if err != nil {
		return false, err
	}
	for _, g := range deleted {
		u.revoke(ctx, g)
	}
	return true, nil
}

// revoke ends a login at its issuer (RFC 7009), where a refresh token takes its access tokens along.
func (u *user) revoke(ctx context.Context, g *grant) {
	endpoint, err := u.savedEndpoint(g, g.RevocationEndpoint)
	if err != nil || g.AccessToken == "" {
		return
	}
	form := url.Values{"token": {cmp.Or(g.RefreshToken, g.AccessToken)}}
	if g.Client.AuthMethod != authBasic {
		form.Set("client_id", g.Client.ID)
	}
	if g.Client.AuthMethod == authPost {
		form.Set("client_secret", g.Client.Secret)
	}
	ctx, cancel := context.WithTimeout(ctx, revokeTimeout)
	defer cancel()
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, endpoint.String(), strings.NewReader(form.Encode()))
	if err != nil {
		return
	}
	req.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	if g.Client.AuthMethod == authBasic {
		req.SetBasicAuth(url.QueryEscape(g.Client.ID), url.QueryEscape(g.Client.Secret))
	}
	if resp, err := u.do(endpoint, req); err == nil {
		_ = resp.Body.Close()
	}
}
