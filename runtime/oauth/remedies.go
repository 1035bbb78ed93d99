package oauth

import (
	"errors"
	"fmt"
	"net/http"
	"strings"

	"github.com/mcpgen/mcpgen/internal/remedy"
)

// The settings that cure a failed login.
var (
	issuerSetting    = setting("--oauth-issuer", "WithIssuer")
	clientSetting    = setting("--oauth-client-id", "WithClient")
	scopeSetting     = setting("--oauth-scope", "WithScopes")
	redirectSetting  = setting("--oauth-redirect-url", "WithRedirectURL")
	resourceSetting  = setting("--oauth-resource", "WithResource")
	parameterSetting = setting("--oauth-param", "WithParameter")
)

// setting names the flag to a Go program too, whose login is often made with "mcpgen login".
func setting(flag, option string) remedy.Setting {
	return remedy.Setting{Option: flag + " or oauth." + option, Flag: flag}
}

// The endings that several errors share.
var (
	errNameIssuer = fmt.Errorf("if you trust that authorization server, name it with %w", issuerSetting)
	errOwnClient  = fmt.Errorf("register a client with the provider, and give its id with %w", clientSetting)
)

// withRemedy adds what would cure an authorization server's refusal, if that is known.
func (p *provider) withRemedy(err error) error {
	e, refused := refusal(err)
	if !refused || errors.Is(err, errOwnClient) {
		return err
	}
	mentions := func(word string) bool { return strings.Contains(strings.ToLower(e.Code+" "+e.Description), word) }
	switch {
	case e.Code == "invalid_target", e.Code == "invalid_resource", mentions("aadsts9010010"), mentions("aadsts901002"):
		return fmt.Errorf("%w; give the provider's own name for this server, such as api://APP-ID, or %q, with %w",
			err, NoResource, resourceSetting)
	case e.Code == "invalid_client":
		return fmt.Errorf("%w; check the client's id and its secret or key (%w)", err, credentialSettings)
	case e.Code == "invalid_scope":
		return fmt.Errorf("%w; choose the scopes with %w", err, scopeSetting)
	case mentions("audience"):
		return fmt.Errorf("%w; give audience=API-IDENTIFIER with %w", err, parameterSetting)
	case mentions("redirect"):
		return fmt.Errorf("%w; give the client's registered address with %w", err, redirectSetting)
	case e.Code == "" && p.guessed:
		return fmt.Errorf("%w; the server names no authorization server, so name it with %w", err, issuerSetting)
	case isFirewallRefusal(err):
		return fmt.Errorf("%w; if a firewall refuses 127.0.0.1, give http://localhost:PORT/callback with %w",
			err, redirectSetting)
	}
	return err
}

var credentialSettings = remedy.Setting{
	Option: "as given to package oauth, or to mcpgen login",
	Flag:   "--oauth-client-id, with --oauth-client-secret or --oauth-private-key",
}

// isFirewallRefusal reports whether err is a 403 that is not in OAuth's words.
func isFirewallRefusal(err error) bool {
	e, refused := refusal(err)
	return refused && e.StatusCode == http.StatusForbidden && (e.Code == "" || strings.EqualFold(e.Code, "forbidden"))
}

func issuerChanged(was, is string) error {
	return fmt.Errorf("the client is registered with %.200q, but the server now names %.200q; %w",
		was, is, errNameIssuer)
}
