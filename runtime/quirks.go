package runtime

// This file holds what the engine does for particular families of servers. A departure that concerns
// only framing is its transport's, and one that concerns only a status is package httpstatus's.

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"sync/atomic"

	"github.com/mcpgen/mcpgen/runtime/internal/httplink"
	"github.com/mcpgen/mcpgen/runtime/internal/wire"
)

// quirks are what a session has learned about its server's make.
type quirks struct {
	// lauren says that the server looks like one built on the Python library lauren-mcp.
	lauren atomic.Bool
}

// noteProbeRefusal knows lauren-mcp by its refusals, whose whole body is {"error": "some text"}.
func (q *quirks) noteProbeRefusal(err error) {
	refusal, ok := errors.AsType[*HTTPError](err)
	if !ok {
		return
	}
	body := wire.Parse(refusal.Body).Object()
	hasItsBody := len(body) == 1 && body.Get("error").Kind() == '"'
	q.lauren.Store(hasItsBody && httplink.Status(err).UnknownSession())
}

// cancelForLaurenMCP sends the only notice of cancellation that lauren-mcp heeds.
func (l *link) cancelForLaurenMCP(ctx context.Context, id int64) {
	if l.session.quirks.lauren.Load() {
		_ = l.notify(ctx, "$/cancelRequest", fmt.Appendf(nil, `"id":%d`, id))
	}
}

// laurenURLCapability is how lauren-mcp spells the capability "elicitation.url".
const laurenURLCapability = "urlElicitation"

// elicitedURL returns the page of a URL elicitation, which lauren-mcp calls "requestedUrl".
func elicitedURL(params wire.Object) string {
	return cmp.Or(params.Get("url").Text(), params.Get("requestedUrl").Text())
}

// isTemplate reports whether a listed resource is really a template, as lauren-mcp lists them.
// No URI can hold a brace.
func isTemplate(resource wire.Object) bool {
	_, rest, _ := strings.Cut(resource.Get("uri").Text(), "{")
	return strings.Contains(rest, "}")
}

// offerCapabilities sends "initialize". The Java SDK up to 1.1.4 refuses a member of a capability
// that it does not know, such as "sampling.tools", so after a refusal it offers them bare.
func (l *link) offerCapabilities(ctx context.Context, version string) (wire.Result, error) {
	s := l.session
	full := s.config.capabilities(declaration{version: version, lauren: s.quirks.lauren.Load()}).JSON()
	result, err := l.sendInitialize(ctx, version, full)
	if !mayRefuseCapabilities(err) {
		return result, err
	}
	bare := s.config.capabilities(declaration{version: version, bare: true}).JSON()
	if bytes.Equal(bare, full) {
		return result, err
	}
	result, errBare := l.sendInitialize(ctx, version, bare)
	if errBare != nil {
		return result, err
	}
	s.config.logger.Warn("mcp: the server refused the client's full capabilities, "+
		"so sampling with tools and URL elicitation are not offered", "error", err)
	return result, nil
}

func mayRefuseCapabilities(err error) bool {
	if hasCode(err, CodeMethodNotFound) || hasCode(err, CodeUnsupportedVersion) {
		return false
	}
	status := httplink.Status(err)
	if status == 0 {
		return isRPCError(err)
	}
	return status.BadRequest() || (status.ServerError() && !status.Outage())
}

// meansEndOfListing reports whether a server that gave "" as the next cursor meant that there is no
// more. The protocol says otherwise, so the cursor has been sent back, and refused or ignored.
func meansEndOfListing(cursor wire.Value, err error, repeated bool) bool {
	return string(cursor) == `""` && (repeated || isRPCError(err))
}
