package main

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/mcpgen/mcpgen/cmd/mcpgen/internal/project"
	"github.com/mcpgen/mcpgen/runtime"
	"github.com/mcpgen/mcpgen/runtime/oauth"
)

const credentialsAdvice = `
There is no terminal here to log in from. Log in from one, or give the command that needs the server
  a token:             -H 'Authorization: Bearer ${TOKEN}'
  client credentials:  --oauth-issuer URL --oauth-client-id ID --oauth-client-secret '${SECRET}'`

// addOAuthFlags adds the SOURCE flags that say how to log in.
func addOAuthFlags(f *pflag.FlagSet, a *project.OAuth) {
	text := func(value *string, name, usage string) { f.StringVar(value, name, "", usage) }
	text(&a.ClientID, "oauth-client-id", "the `ID` of an OAuth client that you registered")
	text(&a.ClientSecret, "oauth-client-secret", "that client's `SECRET`, as in '${SECRET}', to act as a service")
	text(&a.PrivateKey, "oauth-private-key", "that client's `KEY`, a PEM file or '${PEM}', to act as a service")
	text(&a.KeyID, "oauth-key-id", "the `ID` of that key, if the provider needs it")
	text(&a.Issuer, "oauth-issuer", "trust this authorization server's `URL`, and no other")
	f.StringSliceVar(&a.Scopes, "oauth-scope", nil, "ask for these `SCOPES` (default: those that the server names)")
	text(&a.RedirectURL, "oauth-redirect-url", "the loopback `URL` to which a login returns (default: a free port)")
	text(&a.Resource, "oauth-resource", "the provider's `NAME` for the server, or none (default: its URL)")
	f.StringArray("oauth-param", nil, "add `NAME=VALUE` to the authorization request (repeatable)")
	params := f.Lookup("oauth-param")
	params.Value = paramsFlag{params.Value.(listFlag), a}
}

type listFlag interface {
	pflag.Value
	pflag.SliceValue
}

// A paramsFlag is a repeatable flag that fills in OAuth.Params. Unlike pflag's own map, it leaves commas alone.
type paramsFlag struct {
	listFlag
	settings *project.OAuth
}

func (p paramsFlag) Set(param string) error {
	name, value, found := strings.Cut(param, "=")
	if !found || name == "" {
		return errors.New("write it as NAME=VALUE, such as access_type=offline")
	}
	p.settings.Params = merged(p.settings.Params, map[string]string{name: value})
	return p.listFlag.Set(param)
}

// expandOAuth returns a copy of a with its variables replaced. A value that comes out empty is
// absent, so that one command line can serve a person and a CI job.
func expandOAuth(a project.OAuth, expand func(string) string) project.OAuth {
	for _, value := range a.Texts() {
		*value = strings.TrimSpace(expand(*value))
	}
	a.Scopes = strings.Fields(expand(strings.Join(a.Scopes, " ")))
	a.Params = expandValues(a.Params, expand)
	maps.DeleteFunc(a.Params, func(_, value string) bool { return value == "" })
	return a
}

// overlayOAuth returns base with the settings that top has.
func overlayOAuth(base, top project.OAuth) project.OAuth {
	// One client's secret must not be sent for another, nor a secret beside a key.
	isOtherClient := top.ClientID != "" && base.ClientID != "" && top.ClientID != base.ClientID
	if isOtherClient || top.IsService() {
		base.ClientSecret, base.PrivateKey, base.KeyID = "", "", ""
	}
	given := top.Texts()
	for i, value := range base.Texts() {
		*value = cmp.Or(*given[i], *value)
	}
	if len(top.Scopes) > 0 {
		base.Scopes = top.Scopes
	}
	base.Params = merged(base.Params, top.Params)
	return base
}

// checkOAuth refuses settings that do not fit together.
func checkOAuth(server project.Server) error {
	a := server.OAuth
	switch {
	case a.IsZero():
		return nil
	case len(server.Command) > 0:
		return errStdioLogin
	case server.Headers["Authorization"] != "":
		return errors.New("the Authorization header and the --oauth settings are two ways to log in; keep one")
	case a.ClientSecret != "" && a.PrivateKey != "":
		return errors.New("a client has a secret or a key; leave out --oauth-client-secret or --oauth-private-key")
	case a.IsService() && a.ClientID == "":
		return errors.New("the secret or key belongs to a client; add --oauth-client-id")
	case a.KeyID != "" && a.PrivateKey == "":
		return errors.New("--oauth-key-id names a key; add --oauth-private-key")
	}
	return nil
}

// authOptions returns what an HTTP transport needs to log in to server.
func authOptions(con *console, server project.Server) ([]runtime.HTTPOption, error) {
	a := server.OAuth
	if server.Headers["Authorization"] != "" {
		return nil, nil
	}
	if !a.IsService() {
		return []runtime.HTTPOption{oauth.UserLogin(loginOptions(con, a)...)}, nil
	}
	opts := []oauth.ServiceOption{oauth.WithKeyID(a.KeyID)}
	for _, opt := range providerOptions(a) {
		opts = append(opts, opt)
	}
	if a.ClientSecret != "" {
		return []runtime.HTTPOption{oauth.ClientCredentials(a.ClientID, a.ClientSecret, opts...)}, nil
	}
	key, err := readKey(a.PrivateKey)
	if err != nil {
		return nil, err
	}
	return []runtime.HTTPOption{oauth.PrivateKeyJWT(a.ClientID, key, opts...)}, nil
}

func loginOptions(con *console, a project.OAuth) []oauth.LoginOption {
	opts := []oauth.LoginOption{oauth.WithRedirectURL(a.RedirectURL)}
	for _, opt := range providerOptions(a) {
		opts = append(opts, opt)
	}
	if a.ClientID != "" {
		opts = append(opts, oauth.WithClient(a.ClientID, a.ClientSecret))
	}
	// Stdin does not matter to a login, and go generate gives none.
	if con.stderrWidth > 0 {
		opts = append(opts, oauth.WithBrowser(con.openLogin))
	}
	return opts
}

// providerOptions are those that a person and a service share.
func providerOptions(a project.OAuth) []oauth.Option {
	opts := []oauth.Option{oauth.WithScopes(a.Scopes...), oauth.WithIssuer(a.Issuer), oauth.WithResource(a.Resource)}
	for _, name := range slices.Sorted(maps.Keys(a.Params)) {
		opts = append(opts, oauth.WithParameter(name, a.Params[name]))
	}
	return opts
}

func isPEM(value string) bool { return strings.Contains(value, "PRIVATE KEY") }

// readKey takes a file's name, or the PEM text itself, as a CI system's variable has it.
func readKey(value string) ([]byte, error) {
	if isPEM(value) {
		return []byte(value), nil
	}
	key, err := os.ReadFile(value)
	// The error leaves out the value, which may be the key in some other form.
	if failed, ok := errors.AsType[*os.PathError](err); ok {
		return nil, fmt.Errorf("cannot read the file that --oauth-private-key names: %w", failed.Err)
	}
	return key, err
}
