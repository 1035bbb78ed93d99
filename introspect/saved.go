package introspect

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/mcpgen/mcpgen/internal/jsonfile"
	"github.com/mcpgen/mcpgen/internal/textfile"
)

// An object is a JSON object of the protocol, with its members named as the protocol names them.
type object map[string]json.RawMessage

// protocolNames gives the protocol's spelling of each member, by its lower case without underscores.
// Python's SDK saves input_schema and meta, and C#'s and Go's encoders may save InputSchema.
var protocolNames = func() map[string]string {
	names := map[string]string{}
	for name := range strings.FieldsSeq(`serverInfo instructions protocolVersion nextCursor tools resources
		resourceTemplates prompts name title description inputSchema outputSchema annotations execution icons
		_meta taskSupport readOnlyHint destructiveHint idempotentHint openWorldHint uri uriTemplate mimeType`) {
		names[folded(name)] = name
	}
	return names
}()

func folded(name string) string { return strings.ToLower(strings.ReplaceAll(name, "_", "")) }

// readObject returns nil if raw is not an object.
func readObject(raw []byte) object {
	var o object
	if json.Unmarshal(raw, &o) != nil {
		return nil
	}
	for _, name := range slices.Sorted(maps.Keys(o)) {
		if proper := protocolNames[folded(name)]; proper != "" && !o.has(proper) {
			o[proper] = o[name]
		}
	}
	return o
}

func (o object) has(name string) bool { return o[name] != nil && string(o[name]) != "null" }

// text returns a member that is a string, or "".
func (o object) text(name string) string {
	var text string
	_ = json.Unmarshal(o[name], &text)
	return text
}

// encode returns an entry of a listing as JSON, without the members that are null.
func (o object) encode() []byte {
	members := maps.Clone(o)
	maps.DeleteFunc(members, func(name string, _ json.RawMessage) bool { return !o.has(name) })
	// A resource's annotations are kept as they are, and only a tool's hold hints.
	if !o.has("uri") && !o.has("uriTemplate") {
		for _, name := range []string{"annotations", "execution"} {
			if inner := readObject(o[name]); inner != nil {
				members[name], _ = json.Marshal(inner)
			}
		}
	}
	text, _ := json.Marshal(members) // each member was read as JSON
	return text
}

// misplacedSchema names the member that looks like the input schema of an entry that has none.
func (o object) misplacedSchema() string {
	if o.has("inputSchema") {
		return ""
	}
	for _, name := range slices.Sorted(maps.Keys(o)) {
		if protocolNames[folded(name)] == "" && readObject(o[name]).has("properties") {
			return name
		}
	}
	return ""
}

// resultEvent finds the reply in an event stream, as curl saves one from a Streamable HTTP server.
var resultEvent = regexp.MustCompile(`(?m)^data: ?(\{.*"(?:result|error)".*)$`)

// readSaved returns the object that holds the listings, from under whatever they were saved in.
func readSaved(data []byte) (object, error) {
	text, err := jsonfile.Decode(data)
	if err != nil {
		stream, _ := textfile.Decode(data)
		events := resultEvent.FindAllSubmatch(stream, 2)
		if len(events) != 1 || !json.Valid(events[0][1]) {
			return nil, err
		}
		text = events[0][1]
	}
	if bytes.HasPrefix(bytes.TrimSpace(text), []byte("[")) {
		return readToolArray(text)
	}
	file := readObject(text)
	if file.has("jsonrpc") && file.has("error") {
		message := readObject(file["error"]).text("message")
		return nil, fmt.Errorf("it is a server's refusal, %.200q, and not a listing", message)
	}
	isEmptyObject := file != nil && len(file) == 0
	if isEmptyObject || file.holdsListings() {
		return file, nil
	}
	// A reply to initialize has serverInfo too, so only a listing will do here.
	if result := readObject(file["result"]); slices.ContainsFunc(listingNames, result.has) {
		return result, nil
	}
	return nil, errNotCatalog
}

func (o object) holdsListings() bool {
	return o["serverInfo"] != nil || o["tools"] != nil || slices.ContainsFunc(listingNames, o.has)
}

// readToolArray tells tools from prompts, resources and other things with a name by their input schema.
func readToolArray(text []byte) (object, error) {
	var entries []json.RawMessage
	if err := json.Unmarshal(text, &entries); err != nil {
		return nil, err
	}
	isTool := func(raw json.RawMessage) bool {
		entry := readObject(raw)
		return entry.has("inputSchema") || entry.misplacedSchema() != ""
	}
	if !slices.ContainsFunc(entries, isTool) {
		return nil, errNotCatalog
	}
	return object{"tools": text}, nil
}
