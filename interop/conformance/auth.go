package main

import (
	"context"
	"path/filepath"

	"github.com/mcpgen/mcpgen/internal/oauthtest"
	"github.com/mcpgen/mcpgen/runtime"
	"github.com/mcpgen/mcpgen/runtime/oauth"
)

// identity returns who the client is in a scenario. A login is kept in dir.
func identity(scenario string, given input, dir string) runtime.HTTPOption {
	store := oauth.FileStore(filepath.Join(dir, "tokens.json"))
	login := []oauth.LoginOption{oauth.WithStore(store), oauth.WithBrowser(oauthtest.Browse)}
	switch scenario {
	case "auth/client-credentials-basic":
		return oauth.ClientCredentials(given.ClientID, given.ClientSecret)
	case "auth/client-credentials-jwt":
		return oauth.PrivateKeyJWT(given.ClientID, []byte(given.PrivateKey))
	case "auth/wif-jwt-bearer":
		token := func(context.Context, string) (string, error) { return given.WorkloadJWT, nil }
		return oauth.WorkloadIdentity(given.ClientID, token)
	case "auth/enterprise-managed-authorization":
		return oauth.Enterprise(given.ClientID, given.ClientSecret, oauth.IdentityProvider{
			TokenURL: given.IDPTokenURL,
			ClientID: given.IDPClientID,
			IDToken:  func(context.Context) (string, error) { return given.IDToken, nil },
		})
	case "auth/pre-registration":
		login = append(login, oauth.WithClient(given.ClientID, given.ClientSecret), oauth.WithIssuer(given.Issuer))
	case "auth/basic-cimd":
		// Offered here alone: in auth/offline-access-scope the suite would try to fetch this address.
		login = append(login, oauth.WithClientMetadataURL("https://conformance-test.local/client-metadata.json"))
	}
	return oauth.UserLogin(login...)
}
