package introspect

import (
	"regexp"
	"slices"
	"strings"
)

// URIs are cut as text, since net/url rejects templates and respells what it accepts. A part that
// holds a template's braces is a variable, not a credential.
var (
	// A lone user name is an address (mail://ann@host) except on the web, where it is a token.
	userInfo       = regexp.MustCompile(`(?i)^(?:([a-z][a-z0-9+.:-]*://)[^/?#{}]*:[^/?#{}]*|((?:http|ws)s?://)[^/?#{}]*)@`)
	queryString    = regexp.MustCompile(`^([^?#{]*(?:\{[^}]*\}[^?#{]*)*)\?([^#]*)(.*)$`)
	secretArgument = regexp.MustCompile(`(?i)^(?:(?:access|auth|api|id|refresh|private|security|client|x-amz|x-amz-security|x-goog)[_-]?)?(?:token|secret|password|passwd|pwd|sig|signature|credential|(?:api|access|secret)[_-]?key|jwt)=[^{}]+$|` +
		`^[\w.-]+[_-](?:secret|password|(?:api|access|auth)[_-]?(?:key|token))=[^{}]+$`)
)

// dropCredentials removes passwords and tokens from URIs, and from the text that repeats a URI.
func (c *Catalog) dropCredentials() {
	drop := func(uri *string, labels ...*string) {
		clean := withoutCredentials(*uri)
		if clean == *uri {
			return
		}
		for _, label := range labels {
			*label = strings.ReplaceAll(*label, *uri, clean)
		}
		*uri = clean
		c.warnf("the server lists %q with credentials in its URI; keeping it without them", clean)
	}
	for i := range c.Resources {
		r := &c.Resources[i]
		drop(&r.URI, &r.Name, &r.Title, &r.Description)
	}
	for i := range c.ResourceTemplates {
		t := &c.ResourceTemplates[i]
		drop(&t.URITemplate, &t.Name, &t.Title, &t.Description)
	}
}

func withoutCredentials(uri string) string {
	uri = userInfo.ReplaceAllString(uri, "$1$2")
	parts := queryString.FindStringSubmatch(uri)
	if parts == nil || parts[2] == "" {
		return uri
	}
	// What a template appends, as in ?token=abc{&page}, is not part of the last argument.
	query, appended, _ := strings.Cut(parts[2], "{&")
	kept := slices.DeleteFunc(strings.Split(query, "&"), secretArgument.MatchString)
	start, joiner := parts[1], "{?"
	if len(kept) > 0 {
		start, joiner = start+"?"+strings.Join(kept, "&"), "{&"
	}
	if appended != "" {
		start += joiner + appended
	}
	return start + parts[3]
}
