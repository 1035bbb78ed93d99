package project

import (
	"encoding/json"
	"fmt"
	"maps"

	"github.com/mcpgen/mcpgen/cmd/mcpgen/internal/learn"
)

// ReloadOutputs reads outputs.json again, and fails if mcpgen could not rewrite it without loss.
func (f *Folder) ReloadOutputs() error {
	text, err := f.readOutputs()
	if err == nil && text != nil && !json.Valid(text) {
		return fmt.Errorf(`rewriting %s would lose its comments; move them to "description" members, and drop trailing commas`, f.Path(OutputsFile))
	}
	return err
}

// SetOutput sets a tool's learned output schema, which the next [Plan] then saves.
func (f *Folder) SetOutput(tool string, schema json.RawMessage) {
	f.Outputs[tool], f.outputsChanged = schema, true
}

// readOutputs sets f.Outputs, and returns the file's text.
func (f *Folder) readOutputs() ([]byte, error) {
	f.Outputs = map[string]json.RawMessage{}
	text, err := f.readStored(OutputsFile)
	if err != nil || text == nil {
		return nil, err
	}
	outputs, err := learn.ParseOutputs(text)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", f.Path(OutputsFile), err)
	}
	maps.Copy(f.Outputs, outputs)
	return text, nil
}
