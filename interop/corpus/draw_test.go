package corpus

import (
	"fmt"
	"hash/crc64"
	"maps"
	"strings"
	"testing"

	"github.com/mcpgen/mcpgen/interop/internal/referee"
	"github.com/mcpgen/mcpgen/interop/internal/sample"
	"github.com/mcpgen/mcpgen/runtime"
)

const valuesPerSchema = 10

// drawTrials draws values for every schema of the subjects. A schema that the
// validator refuses, or that has parts no value can reach, must have a repair.
func drawTrials(t *testing.T, subjects []*subject) (trials []*trial) {
	t.Helper()
	var listed []exception
	for name, r := range repairs {
		listed = append(listed, exception{r.reason, []string{name}})
	}
	hasRepair, schemas := excuser(t, listed), 0
	for _, s := range subjects {
		seen := map[string]bool{}
		for _, tool := range s.in.Catalog.Tools {
			if seen[tool.Name] {
				continue // Of two tools with one name, the generator keeps the first in this order.
			}
			seen[tool.Name] = true
			for i, raw := range [][]byte{tool.InputSchema, tool.OutputSchema} {
				if len(raw) == 0 {
					continue
				}
				schemas++
				doc, err := sample.Decode(raw)
				referee.Check(t, err)
				eachObject(doc, drawWhole)
				model := trial{subject: s, tool: tool.Name, dir: i == 1}
				drawn, err := model.drawAll(doc)
				if err != nil && hasRepair(s.name) {
					eachObject(doc, repairs[s.name].apply)
					drawn, err = model.drawAll(doc)
				}
				if err != nil {
					t.Errorf("%v: %v", &model, err)
				}
				trials = append(trials, drawn...)
				if len(drawn) > 0 && model.dir == sample.Input {
					trials = append(trials, drawn[0].byOperation(tool)...)
				}
			}
		}
	}
	t.Logf("%d values for %d schemas", len(trials), schemas)
	return trials
}

// byOperation returns a copy of an input's trial for the method of each of the tool's operations.
func (tr trial) byOperation(tool runtime.Tool) (trials []*trial) {
	for _, op := range tr.subject.in.Config.Operations(tool) {
		value := maps.Clone(tr.value.(object))
		value[op.Selector] = op.Value
		own := tr
		own.value, own.operation = value, op
		trials = append(trials, &own)
	}
	return trials
}

// drawAll is draw, with an error unless the values reach every subschema.
func (tr trial) drawAll(doc any) ([]*trial, error) {
	trials, unreached, err := tr.draw(doc)
	if len(unreached) > 0 {
		return nil, fmt.Errorf("no value reaches %d subschemas, such as %q", len(unreached), sample.Pointer(unreached[0]))
	}
	return trials, err
}

// draw returns copies of the trial, each with a value that the schema doc accepts.
func (tr trial) draw(doc any) (trials []*trial, unreached []*sample.Schema, err error) {
	if tr.schema, err = sample.Compile(doc); err != nil {
		return nil, nil, err
	}
	tr.doc, tr.wrapped = doc, tr.dir == sample.Output && wrapsResult(doc)
	seed := crc64.Checksum([]byte(tr.String()), crc64.MakeTable(crc64.ISO))
	values, unreached := sample.Values(tr.schema, seed+*seedOffset, valuesPerSchema)
	for _, v := range values {
		drawn := tr
		drawn.value = v
		trials = append(trials, &drawn)
	}
	return trials, unreached, nil
}

// wrapsResult reports whether an output schema is the wrapper of the Python SDKs.
func wrapsResult(doc any) bool {
	root, _ := doc.(object)
	properties, _ := root["properties"].(object)
	title, _ := root["title"].(string)
	return len(properties) == 1 && properties["result"] != nil && (root["x-fastmcp-wrap-result"] == true || strings.HasSuffix(title, "Output"))
}

// eachObject visits the objects in a JSON value, outermost first.
func eachObject(v any, visit func(object)) {
	switch v := v.(type) {
	case object:
		visit(v)
		for _, member := range v {
			eachObject(member, visit)
		}
	case []any:
		for _, item := range v {
			eachObject(item, visit)
		}
	}
}
