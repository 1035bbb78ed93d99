package runtime

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/mcpgen/mcpgen/runtime/codec"
	"github.com/mcpgen/mcpgen/runtime/internal/httplink"
	"github.com/mcpgen/mcpgen/runtime/internal/wire"
)

const (
	mirrorKeyword = "x-mcp-header"
	base64Prefix  = "=?base64?"
	base64Suffix  = "?="
)

// A mirroredArg is an argument that a tool's schema wants repeated in a header, for gateways to route by.
type mirroredArg struct {
	header string
	path   []string
}

func setRoutingHeaders(header http.Header, r *request) {
	header["Mcp-Method"] = []string{r.method}
	if r.subject != "" {
		header["Mcp-Name"] = []string{headerText(r.subject)}
	}
	for _, arg := range r.mirrored {
		switch value := r.args.At(arg.path...); value.Kind() {
		case 0, 'n', '{', '[':
		case '"':
			header[arg.header] = []string{headerText(value.Text())}
		default:
			text := string(value)
			if n, ok := value.Int(); ok {
				text = strconv.FormatInt(n, 10)
			}
			header[arg.header] = []string{text}
		}
	}
}

// headerText wraps text that a header could not carry as it is.
func headerText(text string) string {
	unprintable := strings.ContainsFunc(text, func(r rune) bool { return r < ' ' || r > '~' })
	padded := strings.TrimSpace(text) != text
	looksWrapped := strings.HasPrefix(text, base64Prefix) && strings.HasSuffix(text, base64Suffix)
	if unprintable || padded || looksWrapped {
		return base64Prefix + base64.StdEncoding.EncodeToString([]byte(text)) + base64Suffix
	}
	return text
}

// mirroredArgs finds the annotations in a tool's input schema. An invalid one makes the tool unusable.
func mirroredArgs(schema wire.Value) ([]mirroredArg, error) {
	if !bytes.Contains(schema, []byte(mirrorKeyword)) {
		return nil, nil
	}
	var root any
	if err := codec.Unmarshal(schema, &root); err != nil {
		return nil, err
	}
	var found mirrorSearch
	err := found.visit(root, nil, true)
	return found, err
}

type mirrorSearch []mirroredArg

// visit searches a schema. It is direct if nothing but "properties" led to it.
func (found *mirrorSearch) visit(node any, path []string, direct bool) error {
	if list, ok := node.([]any); ok {
		for _, item := range list {
			if err := found.visit(item, nil, false); err != nil {
				return err
			}
		}
	}
	schema, _ := node.(map[string]any)
	for _, keyword := range slices.Sorted(maps.Keys(schema)) {
		var err error
		switch keyword {
		case mirrorKeyword:
			err = found.add(schema, path, direct)
		case "default", "const", "enum", "examples": // data, not schemas
		case "properties", "patternProperties", "dependentSchemas", "$defs", "definitions":
			named, _ := schema[keyword].(map[string]any)
			for name, child := range named {
				if err == nil {
					err = found.visit(child, append(path, name), direct && keyword == "properties")
				}
			}
		default:
			err = found.visit(schema[keyword], nil, false)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (found *mirrorSearch) add(schema map[string]any, path []string, direct bool) error {
	name, _ := schema[mirrorKeyword].(string)
	header := http.CanonicalHeaderKey("Mcp-Param-" + name)
	switch {
	case !httplink.IsToken(name):
		return fmt.Errorf("%s %q is not a header name", mirrorKeyword, name)
	case !direct || len(path) == 0:
		return fmt.Errorf("%s %q is not on a plain property", mirrorKeyword, name)
	case !mirrorable(schema["type"]):
		return fmt.Errorf("%s %q is not on a string, an integer or a boolean", mirrorKeyword, name)
	case slices.ContainsFunc(*found, func(arg mirroredArg) bool { return arg.header == header }):
		return fmt.Errorf("%s %q is used twice", mirrorKeyword, name)
	}
	*found = append(*found, mirroredArg{header, slices.Clone(path)})
	return nil
}

func mirrorable(schemaType any) bool {
	if types, ok := schemaType.([]any); ok {
		types = slices.DeleteFunc(slices.Clone(types), func(t any) bool { return t == "null" })
		return len(types) == 1 && mirrorable(types[0])
	}
	return schemaType == "string" || schemaType == "integer" || schemaType == "boolean"
}
