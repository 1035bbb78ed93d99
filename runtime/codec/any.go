package codec

import (
	"bytes"
	"encoding/json"
	"maps"
	"reflect"
	"slices"
	"strconv"
)

// readAny reads a free-form value. Numbers are read as [json.Number].
func (d *decoder) readAny() any {
	switch first := d.Peek(); {
	case first == '"':
		return d.keep(d.Text(&d.scratch))
	case first == '{':
		return d.readAnyObject()
	case first == '[':
		return d.readAnyArray()
	case startsNumber(first):
		return json.Number(d.keep(d.Raw()))
	case d.Literal("true"):
		return true
	case d.Literal("false"):
		return false
	case !d.Literal("null"):
		d.Fail()
	}
	return nil
}

func (d *decoder) readAnyObject() map[string]any {
	object := map[string]any{}
	d.descend()
	for ok := d.Open('}'); ok; ok = d.More('}') {
		key := d.keep(d.Key())
		object[key] = d.readAny()
	}
	d.ascend()
	return object
}

func (d *decoder) readAnyArray() []any {
	array := []any{}
	d.descend()
	for ok := d.Open(']'); ok; ok = d.More(']') {
		array = append(array, d.readAny())
	}
	d.ascend()
	return array
}

func (e *encoder) writeAny(v any) {
	switch v := v.(type) {
	case nil:
		e.writeNull()
	case string:
		e.writeString(v)
	case bool:
		e.out = strconv.AppendBool(e.out, v)
	case int:
		e.out = strconv.AppendInt(e.out, int64(v), 10)
	case int64:
		e.out = strconv.AppendInt(e.out, v, 10)
	case float64:
		e.writeFloat(v)
	case map[string]any:
		e.writeAnyObject(v)
	case []any:
		e.writeAnyArray(v)
	case json.RawMessage:
		e.writeRaw(v)
	default:
		e.writeOther(v)
	}
}

func (e *encoder) writeAnyObject(object map[string]any) {
	if object == nil {
		e.writeNull()
		return
	}
	e.open('{')
	for _, key := range slices.Sorted(maps.Keys(object)) {
		if e.err != nil {
			break
		}
		e.writeKey(key)
		e.writeAny(object[key])
		e.locate(key)
	}
	e.close('}')
}

func (e *encoder) writeAnyArray(array []any) {
	if array == nil {
		e.writeNull()
		return
	}
	e.writeArray(len(array), func(i int) { e.writeAny(array[i]) })
}

func (e *encoder) writeRaw(raw json.RawMessage) {
	if raw == nil {
		e.writeNull()
		return
	}
	out := bytes.NewBuffer(e.out)
	if err := json.Compact(out, raw); err != nil {
		e.fail(err)
	}
	e.out = out.Bytes()
}

// writeOther writes a generated type by its plan, and so too a pointer, slice or map of float64,
// whose exact digits encoding/json would not write. It leaves the rest to encoding/json.
func (e *encoder) writeOther(v any) {
	value := reflect.Indirect(reflect.ValueOf(v))
	if !value.IsValid() {
		e.writeNull()
		return
	}
	p := planFor(value.Type())
	holdsFloats := p.elem != nil && p.elem.kind == floatKind && !value.IsZero()
	if !p.generated && p.kind != floatKind && !holdsFloats {
		e.writeForeign(v)
		return
	}
	strict, arguments := e.strict, e.arguments
	e.strict, e.arguments = true, arguments || p.arguments
	e.write(p, value)
	e.strict, e.arguments = strict, arguments
}
