package main

import (
	"fmt"
	"iter"

	"github.com/mcpgen/mcpgen/internal/nearest"
)

// find returns the entry of a listing that has the given name. The error for a name that is not
// there suggests the nearest.
func find[T any](listing iter.Seq2[T, error], kind, name string, nameOf func(T) string) (T, error) {
	var none T
	var names []string
	for entry, err := range listing {
		if err != nil {
			return none, err
		}
		if nameOf(entry) == name {
			return entry, nil
		}
		names = append(names, nameOf(entry))
	}
	return none, fmt.Errorf("the server has no %s %q; %s", kind, name, suggestion(name, names))
}

func suggestion(typed string, names []string) string {
	if name, ok := nearest.Name(typed, names); ok {
		return fmt.Sprintf("did you mean %q?", name)
	}
	return inspectLists
}
