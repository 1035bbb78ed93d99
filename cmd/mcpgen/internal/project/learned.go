package project

import (
	"encoding/json"

	"github.com/mcpgen/mcpgen/cmd/mcpgen/internal/learn"
	"github.com/mcpgen/mcpgen/codegen"
	"github.com/mcpgen/mcpgen/introspect"
)

// learned is the part of a [Folder] that outputs.json holds.
type learned struct {
	// Outputs holds the schemas of outputs.json, by tool. Change them with [Folder.SetOutput].
	Outputs map[string]json.RawMessage

	outputsChanged bool
}

// outputsFile returns the new outputs.json, if it is to be written.
func (f *Folder) outputsFile() ([]codegen.File, error) {
	if !f.outputsChanged {
		return nil, nil
	}
	data, err := learn.MarshalOutputs(f.Outputs)
	if err != nil {
		return nil, err
	}
	return []codegen.File{{Name: OutputsFile, Content: data}}, nil
}

// input returns what the generator needs to make this folder's client for a catalogue.
func (f *Folder) input(catalog *introspect.Catalog, config codegen.Config) codegen.Input {
	return codegen.Input{Catalog: catalog, Config: config, Lock: f.lock, Outputs: f.Outputs}
}
