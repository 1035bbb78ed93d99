package main

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/mcpgen/mcpgen/internal/redact"
	"github.com/mcpgen/mcpgen/introspect"
)

// maskCatalog returns data, which is catalog as JSON, with the credentials in its text masked. It
// fails if one stands where a mask would change what the client sends or accepts.
func (c *console) maskCatalog(catalog *introspect.Catalog, data []byte) ([]byte, error) {
	return redact.RewriteJSON(data, func(s redact.Scalar) (string, error) {
		masked := c.secrets.Credentials(s.Text)
		role := roleInCalls(s)
		switch {
		case s.Kind == redact.Number && masked != redact.Mask:
			return s.Text, nil // 1000000 does not repeat 100000
		case role != "" && masked != s.Text:
			return "", fmt.Errorf("one of your credentials%s also reads as %s in the server's catalogue, at %s, "+
				"where it cannot be masked; use another credential, or if the value is no secret, "+
				"give it to the server under a name that does not suggest one",
				inParentheses(c.secrets.NameOfCredential(s.Text)), role, placeOf(catalog, s.Path))
		case role != "":
			return s.Text, nil
		case s.Path[len(s.Path)-1] == "default" && c.secrets.IsPassword(s.Text):
			return redact.Mask, nil
		}
		return redact.URLPasswords(masked), nil
	})
}

func inParentheses(name string) string {
	if name == "" {
		return ""
	}
	return " (" + name + ")"
}

// roleInCalls says what s is if calls depend on its exact text, and is empty for prose.
func roleInCalls(s redact.Scalar) string {
	switch s.Kind {
	case redact.Number:
		return "a number"
	case redact.MemberName:
		return "a name"
	}
	listing, last := s.Path[0], s.Path[len(s.Path)-1]
	const entryDepth = 2 // as in tools/3
	isEntryMember := len(s.Path) == entryDepth+1
	switch {
	case listing == "prompts" && last == "name", listing == "tools" && last == "name" && isEntryMember:
		return "a name"
	case isEntryMember && (last == "uri" || last == "uriTemplate"):
		return "part of a resource's URI"
	case listing == "tools" && strings.HasSuffix(s.Path[entryDepth], "Schema"):
		return roleInSchema(s.Path[entryDepth+1:])
	}
	return ""
}

func roleInSchema(path []string) string {
	for i := 0; i < len(path); i++ {
		switch path[i] {
		case "properties", "patternProperties", "$defs", "definitions":
			i++ // what follows is a name, even if it is spelled like a keyword
		case "enum", "const":
			return "an enum value"
		case "required", "$ref", "type", "pattern", "x-mcp-header":
			return "a name"
		case "default", "examples":
			return ""
		}
	}
	return ""
}

// placeOf writes a path with a tool's name in place of its number.
func placeOf(catalog *introspect.Catalog, path []string) string {
	path = slices.Clone(path)
	if len(path) > 1 && path[0] == "tools" {
		index, _ := strconv.Atoi(path[1]) // it is a list's
		path[1] = catalog.Sorted().Tools[index].Name
	}
	return fmt.Sprintf("%.200q", "/"+strings.Join(path, "/"))
}
