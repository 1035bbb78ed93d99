package drifttest

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/mcpgen/mcpgen/internal/goapi"
)

var importPaths = []string{
	"context", "encoding/json", "iter", "github.com/mcpgen/mcpgen/runtime", "github.com/mcpgen/mcpgen/runtime/codec",
}

// callerOf returns a file that uses every export of a package at its exact type.
func callerOf(api goapi.API) []byte {
	var body strings.Builder
	for _, name := range slices.Sorted(maps.Keys(api)) {
		export, value := api[name], name
		if owner, member, isMember := strings.Cut(name, "."); isMember {
			value = "new(" + owner + ")." + member
		}
		switch {
		case export.Kind == goapi.Field:
			fmt.Fprintf(&body, "var _ *%s = &%s\n", export.Type, value)
		case export.Kind == goapi.Value && export.Type != "":
			fmt.Fprintf(&body, "var _ %s = %s\n", export.Type, value)
		case export.Kind == goapi.Value && !strings.HasPrefix(name, "Fake"): // the generic helpers never vary
			fmt.Fprintf(&body, "var _ = %s\n", value)
		case export.Type == "struct" || api.IsShared(name):
			fmt.Fprintf(&body, "var _ %s\n", name)
		case export.Kind != goapi.Value:
			fmt.Fprintf(&body, "var _ = (*%s)(new(%s))\n", export.Type, name)
		}
	}
	source := []byte("package client\n")
	for _, path := range importPaths {
		if strings.Contains(body.String(), path[strings.LastIndexByte(path, '/')+1:]+".") {
			source = fmt.Appendf(source, "import %q\n", path)
		}
	}
	return append(source, body.String()...)
}
