package introspect

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/mcpgen/mcpgen/runtime"
)

var errNotCatalog = errors.New(`it is not a catalogue, which is an array of tools, ` +
	`or an object with "tools", "resources", "resourceTemplates" or "prompts"`)

// Parse reads a catalogue as [Catalog.Marshal] writes it, or as an editor saved it afterwards. It
// also reads a saved listing: an array of tools, or a whole reply to tools/list, with names spelled as
// in the protocol or as in Python, such as input_schema.
//
// Any member may be absent. A malformed entry costs that entry alone, and adds to [Catalog.Warnings].
// The listings come back sorted, and resource URIs without credentials.
func Parse(data []byte) (*Catalog, error) {
	file, err := readSaved(data)
	if err != nil {
		return nil, err
	}
	listings := map[string][]json.RawMessage{}
	entries := 0
	for _, name := range listingNames {
		var listing []json.RawMessage
		if wrong, ok := errors.AsType[*json.UnmarshalTypeError](json.Unmarshal(file[name], &listing)); ok {
			return nil, fmt.Errorf("its member %s is a JSON %s, but must be an array", name, wrong.Value)
		}
		listings[name] = listing
		entries += len(listing)
	}
	if entries > maxEntries {
		return nil, errTooManyEntries
	}

	c := &Catalog{Instructions: file.text("instructions")}
	info := file["serverInfo"]
	if info != nil && json.Unmarshal(info, &c.ServerInfo) != nil {
		c.warnf("/serverInfo is not an object with a name and a version as strings; ignoring the rest of it")
	}
	if version := file.text("protocolVersion"); slices.Contains(runtime.ProtocolVersions(), version) {
		c.ProtocolVersion = version
	} else if version != "" {
		c.warnf("/protocolVersion is %.40q, a revision that this mcpgen does not know; ignoring it", version)
	}
	if file.text("nextCursor") != "" {
		c.warnf(`it has a "nextCursor", so it is only one page of the listing; "mcpgen inspect --json" saves them all`)
	}
	c.Tools = parseListing(c, "tools", "name", listings["tools"], toolKey)
	c.Resources = parseListing(c, "resources", "uri", listings["resources"], resourceKey)
	c.ResourceTemplates = parseListing(c, "resourceTemplates", "uriTemplate",
		listings["resourceTemplates"], templateKey)
	c.Prompts = parseListing(c, "prompts", "name", listings["prompts"], promptKey)

	// Another kind of file may have a member of one of these names, and must not pass for an empty server.
	noneRead := len(c.Tools)+len(c.Resources)+len(c.ResourceTemplates)+len(c.Prompts) == 0
	if entries > 0 && noneRead && info == nil {
		return nil, errNotCatalog
	}
	c.dropCredentials()
	return c.Sorted(), nil
}

var listingNames = []string{"tools", "resources", "resourceTemplates", "prompts"}

func parseListing[T any](c *Catalog, listing, keyName string, raws []json.RawMessage, key func(T) string) []T {
	entries := make([]T, 0, len(raws))
	for i, raw := range raws {
		var entry T
		members := readObject(raw)
		err := json.Unmarshal(members.encode(), &entry) // goes on past a member of the wrong type
		if key(entry) == "" {
			c.warnf("/%s/%d has no %q; leaving it out", listing, i, keyName)
			continue
		}
		if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
			c.warnf("/%s/%d: %q cannot be a JSON %s; ignoring that member", listing, i, wrong.Field, wrong.Value)
		}
		if name := members.misplacedSchema(); name != "" {
			c.warnf(`/%s/%d has no "inputSchema", so it gets no arguments; if %.40q holds them, rename that`,
				listing, i, name)
		}
		entries = append(entries, entry)
	}
	return entries
}

func (c *Catalog) warnf(format string, args ...any) {
	c.Warnings = append(c.Warnings, fmt.Sprintf(format, args...))
}
