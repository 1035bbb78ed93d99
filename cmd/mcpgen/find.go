package main

import (
	"errors"
	"fmt"
	"iter"

	"github.com/mcpgen/mcpgen/cmd/mcpgen/internal/nearest"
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
	return none, fmt.Errorf("the server has no %s %q; %w", kind, name, suggestion(name, names))
}

var errNothingAlike = errors.New(inspectLists)

// suggestion returns the remedy for a name that is not among names.
func suggestion(typed string, names []string) error {
	if name, ok := nearest.Name(typed, names); ok {
		return fmt.Errorf("did you mean %q?", name)
	}
	return errNothingAlike
}
