package learn

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	"github.com/mcpgen/mcpgen/internal/jsonfile"
)

const outputsVersion = 1

// outputsFile is outputs.json.
type outputsFile struct {
	Version int                        `json:"version"`
	Tools   map[string]json.RawMessage `json:"tools"`
}

// ParseOutputs reads outputs.json, and returns its schemas by tool.
func ParseOutputs(data []byte) (map[string]json.RawMessage, error) {
	text, err := jsonfile.Decode(data)
	if err != nil {
		return nil, err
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
	return jsonfile.Encode(outputsFile{Version: outputsVersion, Tools: schemas})
}
