package codec

import (
	"bytes"
	"encoding/json"
	"errors"
	"reflect"
	"strconv"
)

// Any codes a free-form value. Numbers are read as [json.Number].
func Any(p *any, c *Coder) {
	if c.decoding {
		*p = c.readAny()
	} else {
		c.writeAny(*p)
	}
}

// JSON codes a type of the user's own through encoding/json.
func JSON[T any](p *T, c *Coder) {
	if c.decoding {
		c.readReflected(p)
	} else {
		c.writeReflected(p)
	}
}

func (c *Coder) readAny() any {
	switch first := c.peek(); {
	case first == '"':
		return c.keep(c.readText())
	case first == '{':
		object := map[string]any{}
		for ok := c.open('}'); ok; ok = c.more('}') {
			key := c.keep(c.readKey())
			object[key] = c.readAny()
		}
		return object
	case first == '[':
		array := []any{}
		for ok := c.open(']'); ok; ok = c.more(']') {
			array = append(array, c.readAny())
		}
		return array
	case startsNumber(first):
		return json.Number(c.keep(c.readRaw()))
	case c.readWord("true"):
		return true
	case c.readWord("false"):
		return false
	case !c.readWord("null"):
		c.syntaxError()
	}
	return nil
}

func (c *Coder) readReflected(p any) {
	raw := c.readRaw()
	if c.halted {
		return
	}
	err := Unmarshal(raw, p)
	if inner, ok := errors.AsType[*DecodeError](err); ok {
		for _, problem := range inner.Problems {
			n := len(c.problems)
			if c.report("%s", problem.Message); len(c.problems) > n {
				c.problems[n].Path = problem.Path
			}
		}
		c.omitted += inner.Omitted
	} else if err != nil {
		c.report("%s", printable(err.Error()))
	}
}

func (c *Coder) writeAny(v any) {
	switch v := v.(type) {
	case nil:
		c.out = append(c.out, "null"...)
	case string:
		c.writeString(v)
	case bool:
		c.out = strconv.AppendBool(c.out, v)
	case int:
		c.out = strconv.AppendInt(c.out, int64(v), 10)
	case int64:
		c.out = strconv.AppendInt(c.out, v, 10)
	case float64:
		c.writeFloat(v)
	case map[string]any:
		c.Value(OrNull(Map(&v, Any)))
	case []any:
		c.Value(OrNull(Slice(&v, Any)))
	case json.RawMessage:
		c.writeRaw(v)
	case Encoder:
		if rv := reflect.ValueOf(v); rv.Kind() == reflect.Pointer && rv.IsNil() {
			c.writeAny(nil)
			return
		}
		strict := c.strict
		c.strict = true
		v.EncodeJSON(c)
		c.strict = strict
	default:
		c.writeReflected(v)
	}
}

func (c *Coder) writeRaw(raw json.RawMessage) {
	if raw == nil {
		c.writeAny(nil)
		return
	}
	out := bytes.NewBuffer(c.out)
	if err := json.Compact(out, raw); err != nil {
		c.fail(err)
	}
	c.out = out.Bytes()
}

func (c *Coder) writeReflected(v any) {
	out := bytes.NewBuffer(c.out)
	e := json.NewEncoder(out)
	e.SetEscapeHTML(false)
	if err := e.Encode(v); err != nil {
		c.fail(err)
		return
	}
	c.out = bytes.TrimSuffix(out.Bytes(), []byte("\n"))
}
