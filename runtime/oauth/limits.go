package oauth

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/mcpgen/mcpgen/runtime/transport"
)

// offlineAccess asks for a refresh token. It grants nothing more, so every limit allows it.
const offlineAccess = "offline_access"

// WithLimits keeps a login within limits, such as those of an entry in an editor's file. No scope
// beyond them is asked for, whatever the server says, and no saved login with one is used.
// A transport from package config applies its entry's limits without this option.
func WithLimits(limits transport.LoginLimits) Option {
	return option(func(s *settings) { s.limits = limits })
}

// Limit implements [transport.LimitedAuthorizer].
func (a *authorizer) Limit(limits transport.LoginLimits) transport.Authorizer {
	limited := *a.settings
	limited.limits = limits
	limited.limits.Scopes = a.limits.Scopes
	if len(limits.Scopes) > 0 {
		limited.limits.Scopes = a.allowed(limits.Scopes)
		if len(limited.limits.Scopes) == 0 {
			limited.fail(errors.New("the server's entry and oauth.WithLimits share no scope; widen one of them"))
		}
	}
	limited.applyLimits()
	return &authorizer{settings: &limited, newIdentity: a.newIdentity}
}

// applyLimits runs after the options, since what the user gave comes first.
func (s *settings) applyLimits() {
	if beyond := s.beyondLimit(s.scopes); len(beyond) > 0 {
		s.fail(fmt.Errorf("the scopes %q are beyond this server's limit of %q; leave them out of %w",
			beyond, s.limits.Scopes, scopeSetting))
	}
	if s.isService {
		return
	}
	if s.client.ID == "" && s.limits.ClientID != "" {
		s.client.ID, s.client.Secret, s.client.Preregistered = s.limits.ClientID, s.limits.ClientSecret, true
	}
	s.client.RedirectURL = cmp.Or(s.client.RedirectURL, s.limits.RedirectURL)
}

func (s *settings) allows(scope string) bool {
	return len(s.limits.Scopes) == 0 || scope == offlineAccess || slices.Contains(s.limits.Scopes, scope)
}

func (s *settings) allowed(scopes []string) []string {
	return slices.DeleteFunc(slices.Clone(scopes), func(scope string) bool { return !s.allows(scope) })
}

func (s *settings) beyondLimit(scopes []string) []string {
	return slices.DeleteFunc(slices.Clone(scopes), s.allows)
}

// cannotMeet reports whether the limit forbids every scope that c names and held lacks. A server may
// name several of which one is enough, so any that is allowed is worth asking for.
func (s *settings) cannotMeet(c challenge, held *grant) bool {
	isNew := func(scope string) bool { return !slices.Contains(held.Scopes, scope) }
	return len(s.beyondLimit(c.scopes)) > 0 && !slices.ContainsFunc(s.allowed(c.scopes), isNew)
}

// withinLimit reports whether a saved grant may be used. One with no scopes has the provider's
// defaults, which may be anything.
func (s *settings) withinLimit(g *grant) bool {
	if len(s.limits.Scopes) == 0 {
		return true
	}
	return len(g.Scopes) > 0 && len(s.beyondLimit(g.Scopes)) == 0
}
