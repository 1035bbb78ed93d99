package toolset

import (
	"crypto/sha256"
	"fmt"
	"regexp"
	"strings"
	"unicode"

	"github.com/mcpgen/mcpgen/runtime/internal/wire"
)

// maxName is the longest name of a tool or a property that every provider accepts.
const maxName = 64

// hashLength is that of the suffix of a hashedName.
const hashLength = len("_0123abcd")

var (
	illegalInName = regexp.MustCompile(`[^A-Za-z0-9_-]`)
	legalProperty = regexp.MustCompile(`^[A-Za-z0-9_.-]{1,64}$`)
	// aliasedKey matches an object's key that ends in a hash. In valid JSON it cannot match within a string.
	aliasedKey = regexp.MustCompile(`[{,]\s*"([\w-]*_[0-9a-f]{8})"\s*:`)
)

// toolName depends on its arguments alone, so a name in a model's context
// keeps its meaning as servers come and go.
func toolName(server, tool string) string {
	full := server + "__" + tool
	isASCII := !strings.ContainsFunc(full, func(r rune) bool { return r > unicode.MaxASCII })
	if len(full) > maxName || !isASCII {
		return hashedName(full)
	}
	return illegalInName.ReplaceAllString(full, "_")
}

// couldName reports whether name could be that of one of the server's tools.
func couldName(server, name string) bool {
	prefix := illegalInName.ReplaceAllString(server+"__", "_")
	prefix = prefix[:min(len(prefix), maxName-hashLength-len("_"))] // what no cut reaches
	return strings.HasPrefix(name, prefix) || strings.HasPrefix(name, "_"+prefix)
}

// geminiName makes a tool's name start with a letter or an underscore, as Gemini demands.
func geminiName(name string) string {
	switch {
	case strings.IndexAny(name, "0123456789-") != 0:
		return name
	case len(name) < maxName:
		return "_" + name
	}
	return hashedName("_" + name)
}

// hashedName returns a legal name that stands for this one alone.
func hashedName(name string) string {
	sum := sha256.Sum256([]byte(name))
	suffix := fmt.Sprintf("_%x", sum[:4])
	stem := illegalInName.ReplaceAllString(name, "_")
	return stem[:min(len(stem), maxName-hashLength)] + suffix
}

// withLegalNames renames the properties of one schema object that Anthropic refuses, and records
// each in aliases. An alias ends in a hash so that it is no other key of the arguments, not even in
// a free-form value. That lets restoreNames undo it without reading the schema.
func withLegalNames(node wire.Object, aliases map[string]string) wire.Object {
	renamed := false
	legal := func(name string) string {
		if legalProperty.MatchString(name) {
			return name
		}
		alias := hashedName(name)
		aliases[alias] = name
		renamed = true
		return alias
	}
	legalList := func(list wire.Value) wire.Value {
		names := elements(list)
		for i := range names {
			names[i] = wire.String(legal(names[i].Text()))
		}
		return array(names)
	}

	for i, keyword := range node {
		switch key := string(keyword.Key); key {
		case "required":
			node[i].Value = legalList(keyword.Value)
		case "properties", "dependentSchemas", "dependentRequired":
			members := keyword.Value.Object()
			for j, member := range members {
				name := string(member.Key)
				members[j].Key = []byte(legal(name))
				if key == "dependentRequired" {
					members[j].Value = legalList(member.Value)
				} else if string(members[j].Key) != name && member.Value.Kind() == '{' {
					note := fmt.Sprintf("The tool calls this %q.", name)
					members[j].Value = withNote(member.Value.Object(), note).JSON()
				}
			}
			node[i].Value = members.JSON()
		}
	}
	if renamed {
		return without(node, "propertyNames") // it would refuse the aliases
	}
	return node
}

// restoreNames gives the keys of args, which must be valid JSON, the server's names again.
func restoreNames(args []byte, aliases map[string]string) []byte {
	return aliasedKey.ReplaceAllFunc(args, func(match []byte) []byte {
		name, isAlias := aliases[string(aliasedKey.FindSubmatch(match)[1])]
		if !isAlias {
			return match
		}
		return append(wire.AppendString([]byte{match[0]}, name), ':')
	})
}
