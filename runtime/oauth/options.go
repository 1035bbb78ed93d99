package oauth

import (
	"cmp"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/mcpgen/mcpgen/runtime/transport"
)

// LoginOption configures [UserLogin], [Login] and [Logout].
type LoginOption interface{ applyToLogin(*settings) }

// ServiceOption configures a service identity, such as [ClientCredentials].
type ServiceOption interface{ applyToService(*settings) }

// Option configures a login or a service identity.
type Option interface {
	LoginOption
	ServiceOption
}

type (
	option        func(*settings)
	loginOption   func(*settings)
	serviceOption func(*settings)
)

func (o option) applyToLogin(s *settings)          { o(s) }
func (o option) applyToService(s *settings)        { o(s) }
func (o loginOption) applyToLogin(s *settings)     { o(s) }
func (o serviceOption) applyToService(s *settings) { o(s) }

type settings struct {
	issuer string
	scopes []string
	limits transport.LoginLimits
	dpop   bool
	dialect
	network

	client    client
	isService bool
	// signs says that a service proves itself with a JWT of its own.
	signs bool
	// replayable says that whoever gets a service's credential could use it at its real issuer.
	replayable  bool
	keyID       string
	metadataURL string
	browser     func(address string) error
	store       Store

	// err holds the mistakes in the options, which the first request reports.
	err error
}

func (s *settings) fail(err error) { s.err = errors.Join(s.err, err) }

func newSettings() *settings {
	return &settings{network: network{resolver: net.DefaultResolver, proxy: http.ProxyFromEnvironment}}
}

func loginSettings(opts []LoginOption) *settings {
	s := newSettings()
	s.store = FileStore("")
	for _, opt := range opts {
		opt.applyToLogin(s)
	}
	s.applyLimits()
	return s
}

// WithIssuer names the authorization server to trust, by its issuer URL. No other is sent your
// credentials or used for a login. By default, or if issuer is empty, the MCP server chooses;
// but a client secret or a workload's JWT never goes where only a remote server has pointed.
//
// It is also the remedy when the authorization server is on a private network or plain HTTP, calls
// itself by another name than the one the MCP server gives, or does not say that it supports PKCE.
func WithIssuer(issuer string) Option {
	return option(func(s *settings) {
		if _, err := parseURL(issuer); err != nil && issuer != "" {
			s.fail(fmt.Errorf("the issuer: %w", err))
		}
		s.issuer = issuer
	})
}

// WithScopes sets the scopes to ask for at first. By default they are those that the server names.
// Either way, more are asked for when the server says that a call needs them.
func WithScopes(scopes ...string) Option {
	words := strings.Fields(strings.Join(scopes, " "))
	return option(func(s *settings) { s.scopes = union(s.scopes, words) })
}

// NoResource makes [WithResource] leave the "resource" parameter out.
const NoResource = "none"

// WithResource sets the "resource" parameter, which tells the provider what a token is for. By
// default, or if resource is empty, it is the URL in the server's metadata. Entra ID wants its own
// name for the server, such as "api://APP-ID", or [NoResource]. A login remembers it.
func WithResource(resource string) Option {
	return option(func(s *settings) { s.ResourceParameter = resource })
}

// reservedParameters are those that the protocol or another option sets.
var reservedParameters = strings.Fields(`client_id client_secret client_assertion client_assertion_type assertion
	grant_type response_type response_mode redirect_uri state code_challenge code_challenge_method
	request request_uri scope resource`)

// WithParameter adds a parameter to a login's authorization request, or to a service's token
// request. Google wants "access_type" to be "offline", and Auth0 an "audience". A login remembers it.
func WithParameter(name, value string) Option {
	return option(func(s *settings) {
		switch {
		case name == "scope":
			s.fail(fmt.Errorf("set the scopes with %w, not as a parameter", scopeSetting))
		case name == "resource":
			s.fail(fmt.Errorf("set the resource with %w, not as a parameter", resourceSetting))
		case name == "" || slices.Contains(reservedParameters, name):
			s.fail(fmt.Errorf("the parameter %q is not yours to set; leave it out of %w", name, parameterSetting))
		}
		if s.Parameters == nil {
			s.Parameters = map[string]string{}
		}
		s.Parameters[name] = value
	})
}

// WithDPoP asks for tokens that work only together with a key that the client makes and keeps
// (RFC 9449). By default it does so only for a server that requires it.
func WithDPoP() Option {
	return option(func(s *settings) { s.dpop = true })
}

// WithTLSConfig sets the TLS configuration for discovery and token requests, such as a private
// certificate authority. Those requests never use the transport's HTTP client or headers.
func WithTLSConfig(config *tls.Config) Option {
	return option(func(s *settings) { s.tls = config })
}

// WithKeyID sets the "kid" header of the JWTs that [PrivateKeyJWT] signs. By default there is none.
func WithKeyID(id string) ServiceOption {
	return serviceOption(func(s *settings) { s.keyID = id })
}

// WithBrowser lets a login start. open should show address to the user, as OpenURL of
// github.com/pkg/browser does. It runs on its own goroutine and need not wait for the user; if it
// fails, so does the login.
//
// The user has five minutes. The session's timeouts stand still meanwhile; a context's do not.
func WithBrowser(open func(address string) error) LoginOption {
	return loginOption(func(s *settings) { s.browser = open })
}

// WithClient logs in through a client that you registered with the authorization server. secret is
// empty for a public client. Both are saved with the login, so later runs need not repeat them. By
// default a client is registered for each login. At a remote server, the first login with a secret
// needs [WithIssuer].
func WithClient(id, secret string) LoginOption {
	return loginOption(func(s *settings) {
		if id == "" {
			s.fail(errors.New("the client id is empty"))
		}
		s.client.ID, s.client.Secret, s.client.Preregistered = id, secret, true
	})
}

// WithClientMetadataURL offers the HTTPS address of your client ID metadata document as the client
// id, to authorization servers that take one.
func WithClientMetadataURL(address string) LoginOption {
	return loginOption(func(s *settings) {
		if u, err := parseURL(address); err != nil || u.Scheme != "https" || strings.Trim(u.Path, "/") == "" {
			s.fail(errors.New("the client metadata URL must be HTTPS and have a path, such as https://host/app.json"))
		}
		s.metadataURL = address
	})
}

// WithRedirectURL sets the loopback address to which the browser returns, for a client that was
// registered with a fixed one. The default is http://127.0.0.1:PORT/callback on a free port.
func WithRedirectURL(address string) LoginOption {
	return loginOption(func(s *settings) {
		if _, err := parseRedirect(address); err != nil {
			s.fail(err)
		}
		s.client.RedirectURL = address
	})
}

// WithStore sets where logins are kept. The default is the file that the mcpgen command uses.
func WithStore(store Store) LoginOption {
	return loginOption(func(s *settings) { s.store = store })
}

func parseRedirect(address string) (*url.URL, error) {
	u, err := parseURL(cmp.Or(address, "http://127.0.0.1:0/callback"))
	if err != nil || u.Scheme != "http" || zoneOfHost(u.Hostname()) != loopback || u.Port() == "" {
		return nil, errors.New("the redirect URL must be plain HTTP on a loopback address with a port, " +
			"such as http://127.0.0.1:8976/callback")
	}
	return u, nil
}
