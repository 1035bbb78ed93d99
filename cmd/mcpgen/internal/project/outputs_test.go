package project

import (
	"encoding/json"
	"maps"

	"github.com/mcpgen/mcpgen/cmd/mcpgen/internal/learn"
)

// SetOutput gives a tool a learned schema, as learning from samples would.
func (f *Folder) SetOutput(tool string, schema json.RawMessage) {
	tools := map[string]json.RawMessage{tool: schema}
	maps.Copy(tools, f.Outputs)
	text, err := json.Marshal(map[string]any{"version": 2, "tools": tools})
	if err == nil {
		f.Learned, err = learn.ParseOutputs(text)
	}
	if err != nil {
		panic(err)
	}
	f.SaveLearned()
}
