package codec

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"reflect"
	"sync"

	"github.com/mcpgen/mcpgen/internal/jsonscan"
)

// readForeign reads a type of the user's own. Generated types inside it keep their problems' paths.
func (d *decoder) readForeign(v reflect.Value) {
	d.sawUndeclared = true
	raw := bytes.Clone(d.Raw()) // the input is reused, and a careless UnmarshalJSON may keep what it is given
	if d.Err != nil {
		return
	}
	err := unmarshalForeign(raw, v.Addr().Interface())
	if err == nil {
		return
	}
	inner, ok := errors.AsType[*DecodeError](err)
	if !ok {
		d.report("%s", printable(err.Error()))
		return
	}
	for _, problem := range inner.Problems {
		n := len(d.problems)
		d.report("%s", problem.Message)
		if len(d.problems) > n {
			d.problems[n].Path = problem.Path
		}
	}
	if !d.trial.active {
		d.omitted += inner.Omitted
	}
}

func unmarshalForeign(data []byte, v any) error {
	s := jsonscan.Scanner{Data: data}
	if custom, ok := v.(json.Unmarshaler); ok {
		value := s.Raw()
		if err := s.End(); err != nil {
			return err
		}
		return custom.UnmarshalJSON(value)
	}
	if !holdsInterface(reflect.TypeOf(v)) {
		return json.Unmarshal(data, v) // unlike a Decoder, it does not copy data and scan it twice
	}
	d := json.NewDecoder(bytes.NewReader(data))
	d.UseNumber()
	err := d.Decode(v)
	if errors.Is(err, io.EOF) {
		return io.ErrUnexpectedEOF
	}
	if err != nil {
		return err
	}
	s.Pos = int(d.InputOffset())
	return s.End()
}

var interfaceHolders sync.Map // of reflect.Type to bool

// holdsInterface reports whether a value of type t has room for a number in an interface.
func holdsInterface(t reflect.Type) bool {
	if holds, ok := interfaceHolders.Load(t); ok {
		return holds.(bool)
	}
	holds := reachesInterface(t, map[reflect.Type]bool{})
	interfaceHolders.Store(t, holds)
	return holds
}

func reachesInterface(t reflect.Type, visited map[reflect.Type]bool) bool {
	if visited[t] {
		return false
	}
	visited[t] = true
	switch t.Kind() {
	case reflect.Interface:
		return true
	case reflect.Pointer, reflect.Slice, reflect.Array, reflect.Map:
		return reachesInterface(t.Elem(), visited)
	case reflect.Struct:
		for field := range t.Fields() {
			if reachesInterface(field.Type, visited) {
				return true
			}
		}
	}
	return false
}

func (e *encoder) writeForeign(v any) {
	out := bytes.NewBuffer(e.out)
	standard := json.NewEncoder(out)
	standard.SetEscapeHTML(false)
	if err := standard.Encode(v); err != nil {
		e.fail(err)
		return
	}
	e.out = bytes.TrimSuffix(out.Bytes(), []byte("\n"))
}
