package project

import (
	"encoding/json"
	"fmt"

	"github.com/mcpgen/mcpgen/cmd/mcpgen/internal/learn"
	"github.com/mcpgen/mcpgen/codegen"
	"github.com/mcpgen/mcpgen/introspect"
)

// learned is the part of a [Folder] that outputs.json holds.
type learned struct {
	// Learned holds the file's schemas. After changing them, call [Folder.SaveLearned].
	Learned *learn.Outputs
	// Outputs holds the same schemas as the generator takes them, by tool or operation.
	Outputs map[string]json.RawMessage

	outputsChanged bool
	hasComments    bool
}

// CanSaveLearned fails if mcpgen could not rewrite outputs.json without loss.
func (f *Folder) CanSaveLearned() error {
	if !f.hasComments {
		return nil
	}
	const remedy = `move them to "description" members, and drop trailing commas`
	return fmt.Errorf("rewriting %s would lose its comments; %s", f.Path(OutputsFile), remedy)
}

// SaveLearned has the next [Plan] use f.Learned as it now is, and write it to outputs.json.
func (f *Folder) SaveLearned() {
	f.Outputs, f.outputsChanged = f.Learned.Schemas(), true
}

// readOutputs reads outputs.json, if it is there.
func (f *Folder) readOutputs() ([]byte, error) {
	f.learned = learned{Learned: learn.NewOutputs()}
	text, err := f.readStored(OutputsFile)
	if err != nil || text == nil {
		return nil, err
	}
	f.Learned, err = learn.ParseOutputs(text)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", f.Path(OutputsFile), err)
	}
	f.Outputs, f.hasComments = f.Learned.Schemas(), !json.Valid(text)
	return text, nil
}

// outputsFile returns the new outputs.json, if it is to be written.
func (f *Folder) outputsFile() ([]codegen.File, error) {
	if !f.outputsChanged {
		return nil, nil
	}
	data, err := f.Learned.Marshal()
	if err != nil {
		return nil, err
	}
	return []codegen.File{{Name: OutputsFile, Content: data}}, nil
}

// input returns what the generator needs to make this folder's client for a catalogue.
func (f *Folder) input(catalog *introspect.Catalog, config codegen.Config) codegen.Input {
	return codegen.Input{Catalog: catalog, Config: config, Lock: f.lock, Outputs: f.Outputs}
}

// Settings returns those that a [Plan] would use. It works where a plan would fail for want of a
// learned output, as with a paginate entry for a tool that has none yet.
func (f *Folder) Settings() (codegen.Config, error) {
	sources, err := f.readSources()
	if err != nil {
		return codegen.Config{}, err
	}
	config, _, err := f.settings(sources)
	return config, err
}

// GeneratedFiles returns the Go files that mcpgen wrote to the folder, as they are on disk.
func (f *Folder) GeneratedFiles() ([]codegen.File, error) {
	sources, err := f.readSources()
	if err != nil {
		return nil, err
	}
	var files []codegen.File
	for name := range sources.generated {
		content, err := f.read(name)
		if err != nil {
			return nil, err
		}
		files = append(files, codegen.File{Name: name, Content: content})
	}
	return files, nil
}
