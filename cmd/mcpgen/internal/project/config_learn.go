package project

import (
	"encoding/json"

	"go.yaml.in/yaml/v3"

	"github.com/mcpgen/mcpgen/codegen"
)

// Learning is the learn section of mcpgen.yaml.
type Learning struct {
	// Tools are the globs of a learn command that names no tools.
	Tools []codegen.Pattern
	// Set holds values for arguments, as --set gives them.
	Set []Setting
	// Calls are sample calls, to be made as written.
	Calls []SampleCall
}

// A Setting is a value for every argument of one name.
type Setting struct {
	Name string
	// Value is text, which each tool's schema turns into a string, a number or JSON.
	Value string
	// Where is the position in the file, or the flag.
	Where string
}

// A SampleCall holds all the arguments of one call.
type SampleCall struct {
	Tool  string
	Args  json.RawMessage
	Where string
}

func (r *reader) learning(n *yaml.Node) Learning {
	var l Learning
	r.object(n, fields{
		"tools": func(n *yaml.Node) { l.Tools = r.patterns(n) },
		"set":   func(n *yaml.Node) { l.Set = r.argumentSettings(n) },
		"calls": func(n *yaml.Node) { l.Calls = r.sampleCalls(n) },
	})
	return l
}

func (r *reader) argumentSettings(n *yaml.Node) []Setting {
	var settings []Setting
	for name, value := range r.pairs(n) {
		if isNull(value) {
			r.failf(name, "%q has no value; give it one, or remove the line", name.Value)
		}
		text := resolved(value).Value
		if resolved(value).Kind != yaml.ScalarNode {
			text = string(r.asJSON(value))
		}
		settings = append(settings, Setting{Name: name.Value, Value: text, Where: r.where(name)})
	}
	return settings
}

func (r *reader) sampleCalls(n *yaml.Node) []SampleCall {
	var calls []SampleCall
	for tool, list := range r.pairs(n) {
		for _, args := range r.items(list) {
			if resolved(args).Kind != yaml.MappingNode {
				r.failf(args, "want a call's arguments here, such as {query: go}, or {} for none")
				continue
			}
			calls = append(calls, SampleCall{Tool: tool.Value, Args: r.asJSON(args), Where: r.where(args)})
		}
	}
	return calls
}

// asJSON converts a YAML value. Numbers keep their digits, and dates their spelling.
func (r *reader) asJSON(n *yaml.Node) json.RawMessage {
	// Decoding refuses aliases that contain themselves or multiply without bound.
	if err := n.Decode(new(any)); err != nil {
		r.failf(n, "cannot read this value: %v", err)
		return nil
	}
	text, _ := json.Marshal(r.plainValue(n)) // it holds only what JSON can
	return text
}

func (r *reader) plainValue(n *yaml.Node) any {
	n = resolved(n)
	isNumber := n.ShortTag() == "!!int" || n.ShortTag() == "!!float"
	switch {
	case n.Kind == yaml.MappingNode:
		members := map[string]any{}
		for key, value := range r.pairs(n) {
			members[key.Value] = r.plainValue(value)
		}
		return members
	case n.Kind == yaml.SequenceNode:
		items := []any{}
		for _, item := range n.Content {
			items = append(items, r.plainValue(item))
		}
		return items
	case isNull(n):
		return nil
	case n.ShortTag() == "!!bool":
		return r.boolean(n)
	case isNumber && json.Valid([]byte(n.Value)):
		return json.Number(n.Value)
	default:
		return n.Value
	}
}
