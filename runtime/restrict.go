package runtime

import (
	"context"
	"errors"
	"reflect"
	"slices"

	"github.com/mcpgen/mcpgen/runtime/internal/httplink"
	"github.com/mcpgen/mcpgen/runtime/transport"
)

// ErrToolDisabled marks a call that was not sent, because [RestrictTools] does not allow its tool.
var ErrToolDisabled = errors.New("the tool is switched off in the server's configuration")

// RestrictTools returns a transport to the same server, on which only the tools that allow accepts exist.
// A session leaves the others out of its listings, and fails a call to one with [ErrToolDisabled].
// Package config uses it for the tools that an editor's file switches off.
//
// Give the result to [Connect] as it is. Inside a Transport of your own it refuses to dial.
func RestrictTools(t Transport, allow func(name string) bool) Transport {
	if t == nil {
		return nil
	}
	inner, earlier := unrestrict(t)
	return &restricted{inner, append(earlier, allow)}
}

type restricted struct {
	inner  Transport
	filter toolFilter
}

// Dial is reached only if something has hidden the restriction from Connect.
func (*restricted) Dial(context.Context, transport.Receiver) (transport.Conn, error) {
	return nil, errors.New("a transport with restricted tools cannot be wrapped; pass it to Connect as it is")
}

// unrestrict returns the transport to dial, and the filter that the session must apply.
func unrestrict(t Transport) (Transport, toolFilter) {
	if r, ok := t.(*restricted); ok {
		return r.inner, slices.Clip(r.filter)
	}
	return t, nil
}

// A toolFilter allows the tools that all its functions accept.
type toolFilter []func(name string) bool

func (f toolFilter) allows(name string) bool {
	for _, allow := range f {
		if !allow(name) {
			return false
		}
	}
	return true
}

// WithLoginLimits keeps the authorizer that an earlier option gave within limits. It cannot narrow
// a token that you obtained yourself. Package config uses it for an entry's OAuth settings.
func WithLoginLimits(limits transport.LoginLimits) HTTPOption {
	return httpOption(func(c *httplink.Config) {
		if authorizer, ok := c.Authorizer.(transport.LimitedAuthorizer); ok && !reflect.ValueOf(limits).IsZero() {
			c.Authorizer = authorizer.Limit(limits)
		}
	})
}
