package main

import (
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/pflag"

	"github.com/mcpgen/mcpgen/cmd/mcpgen/internal/project"
	"github.com/mcpgen/mcpgen/internal/expand"
	"github.com/mcpgen/mcpgen/runtime"
	"github.com/mcpgen/mcpgen/runtime/oauth"
)

const credentialsAdvice = `
There is no terminal here to log in from. Log in from one, or give the command that needs the server
  a token:             -H 'Authorization: Bearer ${TOKEN}'
  client credentials:  --oauth-issuer URL --oauth-client-id ID --oauth-client-secret '${SECRET}'`

// authFlags are the SOURCE flags that say how to log in.
type authFlags struct {
	clientID, secret, keyFile, keyID string
	issuer, redirectURL              string
	scopes                           []string
}

func (a *authFlags) register(f *pflag.FlagSet) {
	f.StringVar(&a.clientID, "oauth-client-id", "", "the `ID` of an OAuth client that you registered")
	f.StringVar(&a.secret, "oauth-client-secret", "", "that client's `SECRET`, as in '${SECRET}', to act as a service")
	f.StringVar(&a.keyFile, "oauth-private-key", "", "that client's `KEY`, a PEM file or '${PEM}', to act as a service")
	f.StringVar(&a.keyID, "oauth-key-id", "", "the `ID` of that key, if the provider needs it")
	f.StringVar(&a.issuer, "oauth-issuer", "", "trust this authorization server's `URL`, and no other")
	f.StringSliceVar(&a.scopes, "oauth-scope", nil, "ask for these `SCOPES` (default: those that the server names)")
	f.StringVar(&a.redirectURL, "oauth-redirect-url", "", "the loopback `URL` to which a login returns (default: a free port)")
}

// given reports whether any of the flags has a value.
func (a *authFlags) given() bool {
	return a.clientID+a.secret+a.keyFile+a.keyID+a.issuer+a.redirectURL != "" || len(a.scopes) > 0
}

// expanded returns the flags with their variables replaced. One that comes out empty is absent, so
// that one command line can serve a person and a CI job.
func (a authFlags) expanded(con *console) (authFlags, error) {
	var vars expand.Expander
	for _, value := range []*string{&a.clientID, &a.secret, &a.keyFile, &a.keyID, &a.issuer, &a.redirectURL} {
		*value = strings.TrimSpace(vars.Expand(*value))
	}
	con.secrets.add("secret", a.secret)
	switch {
	case vars.Err() != nil:
		return a, vars.Err()
	case a.secret != "" && a.keyFile != "":
		return a, errors.New("a client has a secret or a key; leave out --oauth-client-secret or --oauth-private-key")
	case a.secret+a.keyFile != "" && a.clientID == "":
		return a, errors.New("the secret or key belongs to a client; add --oauth-client-id")
	case a.keyID != "" && a.keyFile == "":
		return a, errors.New("--oauth-key-id names a key; add --oauth-private-key")
	}
	return a, nil
}

// options returns what an HTTP transport needs to log in to server.
func (a authFlags) options(con *console, server project.Server) ([]runtime.HTTPOption, error) {
	a, err := a.expanded(con)
	switch {
	case err != nil:
		return nil, err
	case server.Headers["Authorization"] != "" && a.given():
		return nil, errors.New("the Authorization header and the --oauth flags are two ways to log in; keep one")
	case server.Headers["Authorization"] != "":
		return nil, nil
	case a.secret == "" && a.keyFile == "":
		return []runtime.HTTPOption{oauth.UserLogin(a.loginOptions(con)...)}, nil
	}
	opts := []oauth.ServiceOption{oauth.WithScopes(a.scopes...), oauth.WithIssuer(a.issuer), oauth.WithKeyID(a.keyID)}
	if a.secret != "" {
		return []runtime.HTTPOption{oauth.ClientCredentials(a.clientID, a.secret, opts...)}, nil
	}
	key, err := readKey(a.keyFile)
	return []runtime.HTTPOption{oauth.PrivateKeyJWT(a.clientID, key, opts...)}, err
}

// readKey takes a file's name, or the PEM text itself, as a CI system's variable has it.
func readKey(value string) ([]byte, error) {
	if strings.Contains(value, "PRIVATE KEY") {
		return []byte(value), nil
	}
	key, err := os.ReadFile(value)
	// The error leaves out the value, which may be the key in some other form.
	if failed, ok := errors.AsType[*os.PathError](err); ok {
		return nil, fmt.Errorf("cannot read the file that --oauth-private-key names: %w", failed.Err)
	}
	return key, err
}

func (a authFlags) loginOptions(con *console) []oauth.LoginOption {
	opts := []oauth.LoginOption{oauth.WithScopes(a.scopes...), oauth.WithIssuer(a.issuer), oauth.WithRedirectURL(a.redirectURL)}
	if a.clientID != "" {
		opts = append(opts, oauth.WithClient(a.clientID, a.secret))
	}
	// Stdin does not matter to a login, and go generate gives none.
	if con.stderrWidth > 0 {
		opts = append(opts, oauth.WithBrowser(con.openLogin))
	}
	return opts
}
