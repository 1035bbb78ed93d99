package introspect

import (
	"encoding/json"
	"errors"
	"fmt"

	"github.com/mcpgen/mcpgen/internal/jsonfile"
)

var errNotCatalog = errors.New(`it is not a catalogue, which is an object with "tools", "resources", "resourceTemplates" or "prompts"`)

// Parse reads a catalogue as [Catalog.Marshal] writes it, or as an editor saved it afterwards. Any
// member may be absent. A malformed entry costs that entry alone, and adds to [Catalog.Warnings].
// The listings come back sorted, and resource URIs without credentials.
func Parse(data []byte) (*Catalog, error) {
	text, err := jsonfile.Decode(data)
	if err != nil {
		return nil, err
	}
	var file struct {
		ServerInfo                                   json.RawMessage
		Tools, Resources, ResourceTemplates, Prompts []json.RawMessage
	}
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](json.Unmarshal(text, &file)); ok && wrong.Field != "" {
		return nil, fmt.Errorf("its member %s is a JSON %s, but must be an array", wrong.Field, wrong.Value)
	}
	if file.ServerInfo == nil && file.Tools == nil && file.Resources == nil && file.ResourceTemplates == nil && file.Prompts == nil {
		var members map[string]json.RawMessage
		if json.Unmarshal(text, &members) != nil || members == nil || len(members) > 0 && members["tools"] == nil {
			return nil, errNotCatalog
		}
	}
	entries := len(file.Tools) + len(file.Resources) + len(file.ResourceTemplates) + len(file.Prompts)
	if entries > maxEntries {
		return nil, errTooManyEntries
	}

	c := new(Catalog)
	if file.ServerInfo != nil && json.Unmarshal(file.ServerInfo, &c.ServerInfo) != nil {
		c.warnf("/serverInfo is not an object with a name and a version as strings; ignoring the rest of it")
	}
	c.Tools = parseListing(c, "tools", "name", file.Tools, toolKey)
	c.Resources = parseListing(c, "resources", "uri", file.Resources, resourceKey)
	c.ResourceTemplates = parseListing(c, "resourceTemplates", "uriTemplate", file.ResourceTemplates, templateKey)
	c.Prompts = parseListing(c, "prompts", "name", file.Prompts, promptKey)
	// Another kind of file may have a member of one of these names, and must not pass for an empty server.
	if entries > 0 && file.ServerInfo == nil && len(c.Tools)+len(c.Resources)+len(c.ResourceTemplates)+len(c.Prompts) == 0 {
		return nil, errNotCatalog
	}
	c.dropCredentials()
	return c.Sorted(), nil
}

func parseListing[T any](c *Catalog, listing, keyName string, raws []json.RawMessage, key func(T) string) []T {
	entries := make([]T, 0, len(raws))
	for i, raw := range raws {
		var entry T
		err := json.Unmarshal(raw, &entry) // goes on past a member of the wrong type
		if key(entry) == "" {
			c.warnf("/%s/%d has no %q; leaving it out", listing, i, keyName)
			continue
		}
		if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
			c.warnf("/%s/%d: %q cannot be a JSON %s; ignoring that member", listing, i, wrong.Field, wrong.Value)
		}
		entries = append(entries, entry)
	}
	return entries
}

func (c *Catalog) warnf(format string, args ...any) {
	c.Warnings = append(c.Warnings, fmt.Sprintf(format, args...))
}
