package model

import (
	"fmt"
	"go/token"
	"regexp"
	"strings"
)

// A GoType is a type that the user names in a binding.
type GoType struct {
	// Prefix is any run of "*", "[]" and "map[string]" before the name.
	Prefix string
	// ImportPath is empty for a predeclared type, or one in the generated package itself.
	ImportPath string
	Name       string
}

var goTypeSyntax = regexp.MustCompile(`^((?:\*|\[\]|map\[string\])*)(?:(\w[\w.~/-]*)\.)?([^./]+)$`)

// ParseGoType reads a type such as "int64", "[]time.Time" or "*example.com/shop/money.Amount".
func ParseGoType(text string) (GoType, error) {
	parts := goTypeSyntax.FindStringSubmatch(strings.TrimSpace(text))
	if parts == nil || !token.IsIdentifier(parts[3]) {
		return GoType{}, fmt.Errorf(
			"%q is not a Go type; write it like int64, []time.Time or example.com/shop/money.Amount", text)
	}
	t := GoType{Prefix: parts[1], ImportPath: parts[2], Name: parts[3]}
	if t.ImportPath == "json" {
		t.ImportPath = "encoding/json"
	}
	return t, nil
}

var predeclared = map[string]Kind{"any": Any, "string": String, "bool": Bool, "int64": Int, "float64": Float}

func (g GoType) model() *Type {
	for prefix, kind := range map[string]Kind{"[]": Slice, "map[string]": Map} {
		if rest, ok := strings.CutPrefix(g.Prefix, prefix); ok {
			if kind == Slice && rest == "" && g.ImportPath == "" && g.Name == "byte" {
				return &Type{Kind: Bytes}
			}
			g.Prefix = rest
			return &Type{Kind: kind, Elem: g.model()}
		}
	}
	if rest, ok := strings.CutPrefix(g.Prefix, "*"); ok {
		g.Prefix = rest
		t := g.model()
		t.Nullable = true
		return t
	}
	if kind, ok := predeclared[g.Name]; ok && g.ImportPath == "" {
		return &Type{Kind: kind}
	}
	return &Type{Kind: Bound, Go: g}
}
