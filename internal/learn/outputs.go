package learn

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/tailscale/hujson"
)

const outputsVersion = 1

// outputsFile is outputs.json.
type outputsFile struct {
	Version int                        `json:"version"`
	Tools   map[string]json.RawMessage `json:"tools"`
}

// ParseOutputs reads the text of outputs.json, and returns its schemas by tool.
func ParseOutputs(text []byte) (map[string]json.RawMessage, error) {
	parsed, err := hujson.Parse(text)
	if err != nil {
		return nil, fmt.Errorf("not valid JSON: %w", err)
	}
	if !parsed.IsStandard() {
		return nil, errors.New(`comments and trailing commas would be lost when the file is next written; remove them, and keep notes in "description"`)
	}
	var file outputsFile
	dec := json.NewDecoder(bytes.NewReader(text))
	dec.DisallowUnknownFields()
	err = dec.Decode(&file)
	switch {
	case file.Version > outputsVersion:
		return nil, fmt.Errorf("format version %d is newer than this mcpgen reads; update mcpgen", file.Version)
	case err != nil:
		return nil, fmt.Errorf(`want {"version": %d, "tools": {"NAME": SCHEMA}}: %w`, outputsVersion, err)
	}
	for _, tool := range slices.Sorted(maps.Keys(file.Tools)) {
		if file.Tools[tool][0] != '{' {
			return nil, fmt.Errorf("the schema of tool %q is not a JSON object", tool)
		}
	}
	return file.Tools, nil
}

// MarshalOutputs returns the text of an outputs.json that holds schemas.
func MarshalOutputs(schemas map[string]json.RawMessage) ([]byte, error) {
	var text bytes.Buffer
	enc := json.NewEncoder(&text)
	enc.SetEscapeHTML(false)
	enc.SetIndent("", "  ")
	err := enc.Encode(outputsFile{Version: outputsVersion, Tools: schemas})
	return text.Bytes(), err
}
