package main

import (
	"errors"
	"fmt"
	"net/http"
	"os/exec"
	"strings"

	"github.com/mcpgen/mcpgen/cmd/mcpgen/internal/project"
	"github.com/mcpgen/mcpgen/internal/remedy"
	"github.com/mcpgen/mcpgen/runtime"
	"github.com/mcpgen/mcpgen/runtime/oauth"
)

// adviseOnConnecting adds the remedies that only the command line has.
func adviseOnConnecting(err error, server project.Server) error {
	if _, ok := errors.AsType[*runtime.ExitError](err); ok {
		return fmt.Errorf("%w\nCheck that the command starts an MCP server on stdio. "+
			"It sees few of your environment variables; pass the ones that it needs with --env NAME", err)
	}
	isOneString := len(server.Command) == 1 && strings.Contains(server.Command[0], " ")
	if isOneString && errors.Is(err, exec.ErrNotFound) {
		return fmt.Errorf("%w\nNo shell splits the command, so give each argument as a word of its own", err)
	}
	refusal, ok := errors.AsType[*runtime.HTTPError](err)
	if !ok || refusal.StatusCode != http.StatusUnauthorized || errors.Is(err, oauth.ErrLoginRequired) {
		return err
	}
	switch {
	case server.Headers["Authorization"] != "":
		return fmt.Errorf("%w; check that the token in the Authorization header is current, "+
			"and is for this server", err)
	case refusedNewToken(refusal, server):
		return fmt.Errorf("%w\nThe provider issued a token that the server does not take. Log in again, and say what "+
			"it is for with --oauth-param audience=API-IDENTIFIER (Auth0), --oauth-resource or --oauth-scope", err)
	}
	return fmt.Errorf("%w; pass a token with -H 'Authorization: Bearer ${TOKEN}'", err)
}

// refusedNewToken reports whether a 401 comes from a server that uses OAuth. The library passes
// such a response on only once a new token has not helped.
func refusedNewToken(refusal *runtime.HTTPError, server project.Server) bool {
	challenge := refusal.Header.Get("WWW-Authenticate")
	return strings.Contains(challenge, "resource_metadata") || (challenge != "" && !server.OAuth.IsZero())
}

// inspectHint points to the listings if the server refused a name.
func inspectHint(err error) string {
	refusal, ok := errors.AsType[*runtime.RPCError](err)
	if ok && (refusal.Code == runtime.CodeInvalidParams || refusal.Code == runtime.CodeResourceNotFound) {
		return "; " + inspectLists
	}
	return ""
}

const inspectLists = `"mcpgen inspect" lists what there is`

// inFlagTerms returns an error's message with the library's options named as flags.
func inFlagTerms(err error) string {
	message := remedy.ForCommandLine(err)
	if errors.Is(err, oauth.ErrLoginRequired) {
		message += credentialsAdvice
	}
	return message
}

func interruption(err error) string {
	if errors.Is(err, runtime.ErrOutcomeUnknown) {
		return "interrupted; " + runtime.ErrOutcomeUnknown.Error()
	}
	return "interrupted"
}
