package learn

import (
	"encoding/json"
	"errors"
	"maps"
	"regexp"
	"slices"

	"github.com/mcpgen/mcpgen/internal/schema"
	"github.com/mcpgen/mcpgen/internal/wrapper"
	"github.com/mcpgen/mcpgen/runtime"
)

// Applies reports whether a learned schema would type the tool's output. One
// that the server declares wins, unless it is only a lone string member.
func Applies(tool runtime.Tool) bool {
	if tool.OutputSchema == nil {
		return true
	}
	doc, err := schema.Parse(tool.OutputSchema)
	if err != nil {
		return false
	}
	_, lone := doc.LoneString()
	return lone
}

var errNoJSON = errors.New("its reply holds no JSON object or array, so there is no shape to learn; read it with Text()")

// Reply returns the JSON of a result that a generated client would decode: the
// structured content or the text, or what a lone string member of it holds.
func Reply(tool runtime.Tool, result *runtime.ToolResult) (json.RawMessage, error) {
	var reply json.RawMessage
	if result.Decode(&reply) != nil {
		return nil, errNoJSON
	}
	if member, ok := wrapper.Lone(reply); ok && member.IsString() {
		if inner := member.Quoted(); inner != nil {
			return inner, nil
		}
		if tool.OutputSchema != nil && result.Structured != nil {
			return nil, errNoJSON
		}
	}
	if !wrapper.IsComposite(reply) {
		return nil, errNoJSON
	}
	return reply, nil
}

var schemaKey = regexp.MustCompile(`[{,]\s*"([\w-]+)"\s*:`)

// Names returns the identifiers that tools publish: their own names, and the
// keys in their schemas. Descriptions are left out, as they hold sample values.
func Names(tools []runtime.Tool) []string {
	names := map[string]bool{}
	for _, tool := range tools {
		names[tool.Name] = true
		for _, text := range []json.RawMessage{tool.InputSchema, tool.OutputSchema} {
			for _, match := range schemaKey.FindAllSubmatch(text, -1) {
				names[string(match[1])] = true
			}
		}
	}
	return slices.Collect(maps.Keys(names))
}
