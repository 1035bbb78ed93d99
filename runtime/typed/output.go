package typed

import (
	"encoding/json"
	"errors"

	"github.com/mcpgen/mcpgen/runtime"
	"github.com/mcpgen/mcpgen/runtime/codec"
	"github.com/mcpgen/mcpgen/runtime/internal/wire"
)

// readOutput decodes res into output.
func readOutput(tool string, res *runtime.ToolResult, output codec.Output) error {
	var err error
	if wire.Value(res.Structured).Present() {
		err = output.Decode(res.Structured)
	} else {
		var found json.RawMessage
		_ = res.Decode(&found)
		err = output.DecodeText(res.Text, found)
	}
	if err == nil {
		return nil
	}
	departure, ok := errors.AsType[*codec.DecodeError](err)
	if !ok {
		departure = &codec.DecodeError{Problems: []codec.Problem{{Message: err.Error()}}}
	}
	departure.Tool = tool
	return departure
}
