// Package learn infers JSON Schemas from the replies of tools that declare none, reads and writes
// the file that holds them, and compares later replies with them.
//
// A schema records shapes alone. No value is copied into it, and neither is a key that something
// shows to be data, such as an id, a date, an address or a user's name.
package learn

import (
	"encoding/json"
	"math"
	"slices"
	"strconv"
	"time"

	"github.com/mcpgen/mcpgen/cmd/mcpgen/internal/learn/words"
	"github.com/mcpgen/mcpgen/runtime"
)

// maxDepth is how deep a reply is described; what lies deeper stays untyped.
const maxDepth = 32

// Learn widens the schemas until they describe the samples, which it takes by tool or operation.
// It keeps what the user wrote. The names in the server's tools help to tell members from data, and
// so do the values in others, which are samples of the tools that need no schema.
//
// It works from the top down, on all the values that the samples hold at one position. Where it
// first meets objects, it looks for a record that describes them already: an enclosing one
// (recursion.go), or one from anywhere else (records.go). Otherwise it starts a new record. At the
// end, the records get their names (names.go).
func (o *Outputs) Learn(samples map[string][]Sample, tools []runtime.Tool, others ...Sample) {
	in := inference{keys: newKeyJudge(tools), known: recordIndex{}}
	for _, r := range o.survey() {
		in.known.add(r)
	}
	in.keys.note(others)
	byTool := map[string]toolStrings{}
	for tool, each := range samples {
		byTool[tool] = in.keys.note(each)
	}
	for _, tool := range sortedKeys(samples) {
		replies := repliesOf(tool, samples[tool], o.tools[tool])
		if len(replies) == 0 {
			continue
		}
		o.tools[tool] = asRows(o.tools[tool], samples[tool])
		in.keys.toolStrings = byTool[tool]
		in.widen(o.tools[tool], replies, place{use: rootUse(tool)})
	}
	o.nameRecords(in.keys.toolWords)
}

type inference struct {
	keys  *keyJudge
	known recordIndex
	// drafting is set while a draft is made: see [inference.draft].
	drafting bool
}

// A place says how a position was reached.
type place struct {
	use
	member    string // the nearest member name above
	enclosing *ancestor
	// absorbed is set under a recursive member, whose objects this record has taken in already.
	absorbed *record
}

// widen makes n describe values, which are all that the samples hold at its position.
func (in *inference) widen(n *node, values []any, at place) {
	n = n.resolved()
	if n == nil || n.depth >= maxDepth {
		return
	}
	if in.drafting {
		if n.depth > draftDepth {
			return
		}
		values = spread(values)
	}
	n.widenTypes(values, at.member)

	objects, items := split(values)
	if len(items) > 0 && n.keywords["items"] == nil {
		if n.items == nil {
			n.items = &node{depth: n.depth + 1}
		}
		inside := at
		inside.use = at.item()
		in.widen(n.items, items, inside)
	}
	if len(objects) == 0 {
		return
	}
	if n.record == nil {
		n.record = in.recordFor(objects, at, n.depth)
	}
	if n.record != at.absorbed {
		in.widenRecord(n.record, objects, at)
	}
}

// split returns the objects among values, and the items of the arrays among them.
func split(values []any) (objects []object, items []any) {
	for _, value := range values {
		switch value := value.(type) {
		case object:
			objects = append(objects, value)
		case []any:
			items = append(items, value...)
		}
	}
	return objects, items
}

// recordFor returns the record for the first objects seen at a position.
func (in *inference) recordFor(objects []object, at place, depth int) *record {
	if at.absorbed != nil {
		return at.absorbed
	}
	fresh := newRecord(depth)
	if in.drafting {
		return fresh
	}
	draft := in.draft(objects, at.member)
	if enclosing := in.enclosingRecord(draft, at.enclosing); enclosing != nil {
		return enclosing
	}
	if same := in.known.find(draft, at.use); same != nil {
		same.uses = append(same.uses, at.use)
		return same
	}
	fresh.uses = []use{at.use}
	return fresh
}

func (in *inference) widenRecord(r *record, objects []object, at place) {
	t, recursive := in.withDescendants(r, objects, at.member)
	objects, members := t.rows, t.members
	data := in.keys.dataKeys(r, t)

	var names []string
	var entries []any
	for _, key := range sortedKeys(members) {
		if data[key] {
			entries = append(entries, members[key]...)
			if !in.drafting {
				in.keys.mapKeys[key] = true
			}
			continue
		}
		names = append(names, key)
		// Null is one more way for a member to be absent.
		members[key] = slices.DeleteFunc(members[key], func(v any) bool { return v == nil })
	}

	// The record is complete at this level before its members are, since they may lead back to it.
	isNew := r.unseen
	if isNew {
		r.always, r.unseen = append([]string{}, names...), false
	}
	r.always = slices.DeleteFunc(r.always, func(name string) bool { return len(members[name]) < len(objects) })
	for _, name := range names {
		if r.members[name] == nil {
			r.members[name] = &node{depth: r.depth + 1}
		}
	}
	if isNew && !in.drafting {
		in.known.add(r)
	}

	for _, name := range names {
		inside := place{use: at.child(name), member: name}
		inside.enclosing = &ancestor{record: r, objects: objects, member: name, outer: at.enclosing}
		if recursive[name] {
			inside.absorbed = r
		}
		in.widen(r.members[name], members[name], inside)
	}
	if len(entries) > 0 && r.keywords["additionalProperties"] == nil {
		in.widenExtra(r, entries, at)
	}
}

// widenExtra describes the values under the keys that are data. Beside many members they stay
// untyped: a member that the server adds later lands among them, and must not fail to decode.
func (in *inference) widenExtra(r *record, entries []any, at place) {
	const fewMembers = 4
	if r.extra == nil && len(r.members) > fewMembers {
		r.keywords["additionalProperties"] = true
		return
	}
	if r.extra == nil {
		r.extra = &node{depth: r.depth + 1}
	}
	in.widen(r.extra, entries, place{use: at.item(), member: at.member, enclosing: at.enclosing})
}

// membersOf gathers the values that objects hold under each key.
func membersOf(objects []object) map[string][]any {
	members := map[string][]any{}
	for _, o := range objects {
		for key, value := range o {
			members[key] = append(members[key], value)
		}
	}
	return members
}

// quantities may have a fraction, though every sample so far was whole.
var quantities = words.NewSet(`amount average avg balance confidence cost distance duration elapsed fee lat latitude lng
	lon longitude mean median percent percentage price probability rate rating ratio score similarity speed temperature
	weight`)

const (
	dateTimeFormat = "date-time"
	uint64Format   = "uint64"
)

func (n *node) widenTypes(values []any, member string) {
	isNew := len(n.types) == 0
	for _, value := range values {
		n.addType(kindOf(value))
	}
	if isNew && n.has("integer") && quantities[words.Last(words.Split(member))] {
		n.addType("number")
	}
	if n.has("number") {
		n.types = slices.DeleteFunc(n.types, func(kind string) bool { return kind == "integer" })
	}
	if slices.Equal(n.types, []string{"null"}) && isNew {
		n.types = nil // null alone says nothing yet
	}

	hasOtherText := slices.ContainsFunc(values, isOtherThanDateTime)
	switch {
	case n.format == dateTimeFormat && hasOtherText:
		n.format = ""
	case n.format != "":
	case isNew && n.has("string") && !hasOtherText:
		n.format = dateTimeFormat
	case n.has("integer") && slices.ContainsFunc(values, needsUint64):
		n.format = uint64Format
	}
}

// isOtherThanDateTime reports whether value is a string that RFC 3339 does not allow.
func isOtherThanDateTime(value any) bool {
	text, isString := value.(string)
	if !isString {
		return false
	}
	_, err := time.Parse(time.RFC3339, text)
	return err != nil
}

func needsUint64(value any) bool {
	number, isNumber := value.(json.Number)
	if !isNumber {
		return false
	}
	whole, err := strconv.ParseUint(string(number), 10, 64)
	return err == nil && whole > math.MaxInt64
}

// kindOf returns the type of a decoded value in JSON Schema. An integer is one that 64 bits hold.
func kindOf(value any) string {
	switch value := value.(type) {
	case object:
		return "object"
	case []any:
		return "array"
	case string:
		return "string"
	case bool:
		return "boolean"
	case json.Number:
		if _, err := value.Int64(); err == nil || needsUint64(value) {
			return "integer"
		}
		return "number"
	default:
		return "null"
	}
}

// broadKind is a type in which all numbers are alike.
func broadKind(kind string) string {
	if kind == "integer" {
		return "number"
	}
	return kind
}
