package codec

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"reflect"

	"github.com/mcpgen/mcpgen/internal/jsonscan"
)

// readForeign reads a type of the user's own. Generated types inside it keep their problems' paths.
func (d *decoder) readForeign(v reflect.Value) {
	raw := d.Raw()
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
