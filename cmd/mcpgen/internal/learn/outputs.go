package learn

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"

	"github.com/mcpgen/mcpgen/internal/jsonfile"
)

// outputsVersion 2 added the file's own $defs, and x-always. A version 1 file reads as it is.
const outputsVersion = 2

// outputsFile is outputs.json.
type outputsFile struct {
	Version int            `json:"version"`
	Tools   map[string]any `json:"tools"`
	// Defs holds the records that several places share. Any schema of the file may refer to them.
	Defs map[string]any `json:"$defs,omitempty"`
}

// Outputs holds the schemas of outputs.json, by the name of a tool or the key of an operation.
type Outputs struct {
	tools map[string]*node
	defs  map[string]*node
}

// NewOutputs returns outputs that hold no schema.
func NewOutputs() *Outputs { return &Outputs{tools: map[string]*node{}, defs: map[string]*node{}} }

// ParseOutputs reads outputs.json.
func ParseOutputs(data []byte) (*Outputs, error) {
	text, err := jsonfile.Decode(data)
	if err != nil {
		return nil, err
	}
	var file outputsFile
	dec := json.NewDecoder(bytes.NewReader(text))
	dec.DisallowUnknownFields()
	dec.UseNumber()
	err = dec.Decode(&file)
	switch {
	case file.Version > outputsVersion:
		return nil, fmt.Errorf("format version %d is newer than this mcpgen reads; update mcpgen", file.Version)
	case err != nil:
		return nil, fmt.Errorf(`want {"version": %d, "tools": {"NAME": SCHEMA}}: %w`, outputsVersion, err)
	}

	o := NewOutputs()
	records := o.parseDefs(file.Defs)
	for _, tool := range sortedKeys(file.Tools) {
		if _, isObject := file.Tools[tool].(object); !isObject {
			return nil, fmt.Errorf("the schema of tool %q is not a JSON object", tool)
		}
		o.tools[tool] = parseSchema(file.Tools[tool], records)
	}
	return o, nil
}

// parseDefs returns the definitions that are records, by the reference that leads to each.
func (o *Outputs) parseDefs(defs map[string]any) map[string]*record {
	// Records refer to each other, so all must exist before the first is read.
	records := map[string]*record{}
	for name, value := range defs {
		schema, _ := value.(object)
		if !isHandWritten(schema) && schema["type"] == "object" && schema["$ref"] == nil {
			records[defsPrefix+name] = &record{}
		}
	}
	for name, value := range defs {
		def := parseSchema(value, records)
		if shared := records[defsPrefix+name]; shared != nil {
			*shared = *def.record
			shared.name = name
			maps.Copy(shared.keywords, def.keywords)
			def.record = shared
		}
		o.defs[name] = def
	}
	return records
}

func (o *Outputs) file() outputsFile {
	file := outputsFile{Version: outputsVersion, Tools: object{}, Defs: object{}}
	for tool, root := range o.tools {
		file.Tools[tool] = root.schema()
	}
	for name, def := range o.defs {
		if def.record == nil || def.record.name != name {
			file.Defs[name] = def.schema()
			continue
		}
		schema := object{"type": "object"}
		def.record.put(schema)
		file.Defs[name] = schema
	}
	return file
}

// Marshal returns the text of outputs.json.
func (o *Outputs) Marshal() ([]byte, error) { return jsonfile.Encode(o.file()) }

var defReference = regexp.MustCompile(`"\$ref":"#/\$defs/([^"/]+)`)

// Schemas returns each schema with the shared definitions that it needs, as the generator takes them.
func (o *Outputs) Schemas() map[string]json.RawMessage {
	file := o.file()
	texts, needs := map[string]json.RawMessage{}, map[string][]string{}
	for name, def := range file.Defs {
		texts[name] = marshal(def)
		needs[name] = referencesIn(texts[name])
	}
	schemas := map[string]json.RawMessage{}
	for tool, schema := range file.Tools {
		text := marshal(schema)
		var root object
		_ = decode(text, &root) // it was an object when it was read
		defs, _ := root["$defs"].(object)
		if defs == nil {
			defs = object{}
		}
		for wanted := referencesIn(text); len(wanted) > 0; wanted = wanted[1:] {
			if name := wanted[0]; defs[name] == nil && texts[name] != nil {
				defs[name] = texts[name]
				wanted = append(wanted, needs[name]...)
			}
		}
		if len(defs) > 0 {
			root["$defs"] = defs
		}
		schemas[tool] = marshal(root)
	}
	return schemas
}

func referencesIn(schema json.RawMessage) []string {
	var names []string
	for _, match := range defReference.FindAllSubmatch(schema, -1) {
		names = append(names, string(match[1]))
	}
	return names
}

// marshal encodes what was decoded from JSON, which cannot fail.
func marshal(v any) json.RawMessage {
	text, _ := json.Marshal(v)
	return text
}

func sortedKeys[V any](m map[string]V) []string {
	return slices.Sorted(maps.Keys(m))
}
