package main

import (
	"errors"
	"fmt"
	"net/http"
	"os/exec"
	"regexp"
	"strings"

	"github.com/mcpgen/mcpgen/cmd/mcpgen/internal/project"
	"github.com/mcpgen/mcpgen/runtime"
	"github.com/mcpgen/mcpgen/runtime/oauth"
)

// adviseOnConnecting adds the remedies that only the command line has.
func adviseOnConnecting(err error, server project.Server) error {
	if _, ok := errors.AsType[*runtime.ExitError](err); ok {
		return fmt.Errorf("%w\nCheck that the command starts an MCP server on stdio. It sees few of your environment variables; pass the ones that it needs with --env NAME", err)
	}
	if errors.Is(err, exec.ErrNotFound) && len(server.Command) == 1 && strings.Contains(server.Command[0], " ") {
		return fmt.Errorf("%w\nNo shell splits the command, so give each argument as a word of its own", err)
	}
	if refusal, ok := errors.AsType[*runtime.HTTPError](err); ok && refusal.StatusCode == http.StatusUnauthorized && !errors.Is(err, oauth.ErrLoginRequired) {
		if server.Headers["Authorization"] != "" {
			return fmt.Errorf("%w; check that the token in the Authorization header is current, and is for this server", err)
		}
		return fmt.Errorf("%w; pass a token with -H 'Authorization: Bearer ${TOKEN}'", err)
	}
	return err
}

// inspectHint points to the listings if the server refused a name.
func inspectHint(err error) string {
	if refusal, ok := errors.AsType[*runtime.RPCError](err); ok && (refusal.Code == runtime.CodeInvalidParams || refusal.Code == runtime.CodeResourceNotFound) {
		return "; " + inspectLists
	}
	return ""
}

const inspectLists = `"mcpgen inspect" lists what there is`

var (
	timeoutOption = regexp.MustCompile(`\((runtime\.)?With(Connect)?Timeout\)`)
	oauthOption   = regexp.MustCompile(` or oauth\.With\w+`)
)

// inFlagTerms returns an error's message with the library's options named as flags.
func inFlagTerms(err error) string {
	message := oauthOption.ReplaceAllString(timeoutOption.ReplaceAllString(err.Error(), "(--timeout)"), "")
	message = strings.ReplaceAll(message, "connect with runtime.With", "the command line has none, so call it from Go, with runtime.With")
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
