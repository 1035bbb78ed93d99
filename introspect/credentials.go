package introspect

import (
	"strings"

	"github.com/mcpgen/mcpgen/internal/redact"
)

// dropCredentials removes passwords and tokens from URIs, and from the text that repeats a URI.
func (c *Catalog) dropCredentials() {
	drop := func(uri *string, labels ...*string) {
		clean := redact.URI(*uri)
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
