package oauth

import (
	"net/http"
	"regexp"
	"slices"
	"strings"
)

// challenge is what a server's refusal says about the token that it wants.
type challenge struct {
	status      int
	code        string
	scopes      []string
	metadataURL string
	// bearer, dpop and other record which authentication schemes were offered.
	bearer, dpop, other bool
}

var (
	// One item of a WWW-Authenticate header: a parameter, or else a scheme. Unquoted values are read
	// up to a comma or a space, as servers leave URLs unquoted.
	challengeItem = regexp.MustCompile(`([^\s,="]+)(\s*=\s*(?:"((?:[^"\\]|\\.)*)"|([^\s,]*)))?`)
	quotedPair    = regexp.MustCompile(`\\(.)`)
)

func challengeOf(resp *http.Response) challenge {
	c := challenge{status: resp.StatusCode}
	for _, header := range resp.Header.Values("WWW-Authenticate") {
		ours := false
		for _, item := range challengeItem.FindAllStringSubmatch(header, 100) {
			key := strings.ToLower(item[1])
			if item[2] == "" {
				ours = key == "bearer" || key == "dpop"
				c.bearer = c.bearer || key == "bearer"
				c.dpop = c.dpop || key == "dpop"
				c.other = c.other || !ours
			} else if ours {
				c.set(key, quotedPair.ReplaceAllString(item[3], "$1")+item[4])
			}
		}
	}
	return c
}

func (c *challenge) set(key, value string) {
	switch key {
	case "error":
		c.code = value
	case "scope":
		c.scopes = union(c.scopes, strings.Fields(value))
	case "resource_metadata":
		c.metadataURL = value
	}
}

// needsScopes reports whether the token was good, but not for this request.
func (c challenge) needsScopes() bool { return c.code == "insufficient_scope" }

// answerable reports whether another token than held could change the server's mind.
func (c challenge) answerable(held *grant) bool {
	offered := c.bearer || c.dpop
	if c.status == http.StatusUnauthorized {
		return offered || !c.other
	}
	wantsAnyToken := held == nil && offered
	return c.needsScopes() || wantsAnyToken
}

// union returns the scopes of all lists, each once, in their order.
func union(lists ...[]string) []string {
	seen := map[string]bool{}
	return slices.DeleteFunc(slices.Concat(lists...), func(scope string) bool {
		repeated := seen[scope]
		seen[scope] = true
		return repeated
	})
}
