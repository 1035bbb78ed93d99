package config

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"github.com/mcpgen/mcpgen/internal/jsonfile"
	"github.com/mcpgen/mcpgen/internal/textfile"
)

// toJSON returns a file as standard JSON. Of Codex's TOML it keeps the servers alone.
func toJSON(path string, data []byte) ([]byte, error) {
	if !strings.EqualFold(filepath.Ext(path), ".toml") {
		return jsonfile.Decode(data)
	}
	text, err := textfile.Decode(data)
	if err != nil {
		return nil, err
	}
	var doc struct {
		Servers map[string]any `toml:"mcp_servers" json:"mcp_servers"`
	}
	err = toml.Unmarshal(text, &doc)
	if invalid, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, column := invalid.Position()
		cause := strings.TrimPrefix(invalid.Error(), "toml: ")
		if quote := strings.IndexAny(cause, `:"`); quote >= 0 { // what it quotes may be a secret
			cause = cause[:quote]
		}
		return nil, fmt.Errorf("it is not valid TOML: line %d, column %d: %s", line, column, cause)
	}
	if err != nil {
		return nil, err
	}
	if doc.Servers == nil {
		return nil, errors.New("no [mcp_servers.NAME] table; put each server in one")
	}
	return json.Marshal(doc)
}

// decode words a wrong type for the file's author, and quotes no value.
func decode(data []byte, v any) error {
	err := json.Unmarshal(data, v)
	wrong, isWrong := errors.AsType[*json.UnmarshalTypeError](err)
	if !isWrong {
		return err
	}
	kinds := map[reflect.Kind]string{reflect.String: "a string", reflect.Slice: "a list", reflect.Bool: "true or false"}
	want := cmp.Or(kinds[wrong.Type.Kind()], "an object")
	got, _, _ := strings.Cut(wrong.Value, " ")
	path := wrongPath(data, reflect.TypeOf(v).Elem())
	if path == nil {
		return fmt.Errorf("found a JSON %s; want %s", got, want)
	}
	return fmt.Errorf("%q holds a JSON %s; want %s", strings.Join(path, "."), got, want)
}

// wrongPath finds the member of data that the type t cannot take, by decoding each one alone. The
// error's own Field will not do: since Go 1.27 it is empty if an UnmarshalJSON method gave the error.
func wrongPath(data json.RawMessage, t reflect.Type) (path []string) {
	fitsAtPath := func(value any) bool {
		for _, name := range slices.Backward(path) {
			value = map[string]any{name: value}
		}
		text, _ := json.Marshal(value) // it is made of parts of data
		return json.Unmarshal(text, reflect.New(t).Interface()) == nil
	}
	for {
		var members map[string]json.RawMessage
		if json.Unmarshal(data, &members) != nil || !fitsAtPath(struct{}{}) {
			return path
		}
		names := slices.Sorted(maps.Keys(members))
		i := slices.IndexFunc(names, func(name string) bool { return !fitsAtPath(map[string]any{name: members[name]}) })
		if i < 0 {
			return path
		}
		path, data = append(path, names[i]), members[names[i]]
	}
}

// A scalar is a string, or a number or boolean that stands for its own text.
type scalar string

func (s *scalar) UnmarshalJSON(data []byte) error {
	if strings.IndexByte(`"{[`, data[0]) >= 0 {
		return json.Unmarshal(data, (*string)(s))
	}
	if string(data) != "null" {
		*s = scalar(data)
	}
	return nil
}

// A textOrList is a value that editors write either way.
type textOrList struct {
	text string
	list []scalar
}

func (t *textOrList) UnmarshalJSON(data []byte) error {
	if data[0] == '[' {
		return json.Unmarshal(data, &t.list)
	}
	return json.Unmarshal(data, &t.text)
}

// An ifObject is a T, where some editors have another kind of value, which says nothing to us.
type ifObject[T any] struct{ value T }

func (o *ifObject[T]) UnmarshalJSON(data []byte) error {
	if data[0] != '{' {
		return nil
	}
	return json.Unmarshal(data, &o.value)
}
