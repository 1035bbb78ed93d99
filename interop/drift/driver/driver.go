// Package driver passes values through two versions of a generated client, and says what a caller
// of the first would find changed in the second. The drift test links it with hundreds of clients,
// each of which has the one tool "t".
package driver

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log"
	"os"
	"reflect"

	"github.com/mcpgen/mcpgen/runtime"
	"github.com/mcpgen/mcpgen/runtime/codec"
)

// A Trip is a value to pass through the clients named Old and New, as arguments or as a result.
type Trip struct {
	Old, New string
	Output   bool
	Value    json.RawMessage
}

// An Outcome is what came of a [Trip].
type Outcome struct {
	// OldError and NewError say why a client could not send or read the value.
	OldError, NewError string
	// OldSent and NewSent are what each client sends for the same Go value.
	OldSent, NewSent json.RawMessage
	// Differs names the first field of the old client's Output that holds something else in the new.
	Differs string
}

// Clients holds, by name, functions that call a generated package's New.
type Clients map[string]func(runtime.Caller) any

// Main makes the trips in the JSON file that the first argument names, and prints their outcomes.
func Main(clients Clients) {
	var trips []Trip
	data, err := os.ReadFile(os.Args[1])
	if err := errors.Join(err, json.Unmarshal(data, &trips)); err != nil {
		log.Fatal(err)
	}
	outcomes := make([]Outcome, len(trips))
	for i, trip := range trips {
		was, is := open(clients[trip.Old]), open(clients[trip.New])
		if trip.Output {
			outcomes[i] = read(was, is, trip.Value)
		} else {
			outcomes[i] = send(was, is, trip.Value)
		}
	}
	if err := json.NewEncoder(os.Stdout).Encode(outcomes); err != nil {
		log.Fatal(err)
	}
}

// A tool is a client's method and the Caller beneath it.
type tool struct {
	runtime.Caller
	method reflect.Value
	reply  json.RawMessage
}

func (t *tool) CallTool(context.Context, string, any, ...runtime.CallOption) (*runtime.ToolResult, error) {
	return &runtime.ToolResult{Structured: t.reply}, nil
}

func open(newClient func(runtime.Caller) any) *tool {
	t := &tool{}
	t.method = reflect.ValueOf(newClient(t)).MethodByName("T")
	return t
}

func (t *tool) newParams() reflect.Value { return reflect.New(t.method.Type().In(1)) }

func (t *tool) output(reply json.RawMessage) (reflect.Value, error) {
	t.reply = reply
	results := t.method.Call([]reflect.Value{reflect.ValueOf(context.Background()), t.newParams().Elem()})
	if err, failed := reflect.TypeAssert[error](results[1]); failed {
		return reflect.Value{}, err
	}
	return results[0].Elem().FieldByName("Output"), nil
}

func send(was, is *tool, value json.RawMessage) (outcome Outcome) {
	old, now := was.newParams(), is.newParams()
	err := json.Unmarshal(value, old.Interface())
	if err == nil {
		outcome.OldSent, err = codec.Append(nil, old.Elem().Interface())
	}
	if err != nil {
		return Outcome{OldError: err.Error()}
	}
	assign(now.Elem(), old.Elem())
	if outcome.NewSent, err = codec.Append(nil, now.Elem().Interface()); err != nil {
		outcome.NewSent, outcome.NewError = nil, err.Error()
	}
	return outcome
}

func read(was, is *tool, value json.RawMessage) Outcome {
	old, oldErr := was.output(value)
	now, newErr := is.output(value)
	var outcome Outcome
	if oldErr != nil {
		outcome.OldError = oldErr.Error()
	}
	if newErr != nil {
		outcome.NewError = newErr.Error()
	}
	if old.IsValid() && now.IsValid() {
		outcome.Differs = difference("Output", old, now)
	}
	return outcome
}

// assign builds in to what the same Go literal would build that built from.
func assign(to, from reflect.Value) {
	switch {
	case to.Type() == from.Type():
		to.Set(from)
	case from.IsZero():
	case from.Kind() == reflect.Pointer:
		to.Set(reflect.New(to.Type().Elem()))
		assign(to.Elem(), from.Elem())
	case from.Kind() == reflect.Slice:
		to.Set(reflect.MakeSlice(to.Type(), from.Len(), from.Len()))
		for i := range from.Len() {
			assign(to.Index(i), from.Index(i))
		}
	case from.Kind() == reflect.Map:
		to.Set(reflect.MakeMap(to.Type()))
		for key, value := range from.Seq2() {
			entry := reflect.New(to.Type().Elem()).Elem()
			assign(entry, value)
			to.SetMapIndex(key, entry)
		}
	case from.Kind() == reflect.Struct:
		copied := reflect.New(from.Type()).Elem()
		copied.Set(from)
		for field, value := range copied.Fields() {
			assign(exposed(to.FieldByName(field.Name)), exposed(value))
		}
	default:
		to.Set(from.Convert(to.Type()))
	}
}

// exposed makes an unexported field usable, as those of a Nullable must be.
func exposed(field reflect.Value) reflect.Value {
	return reflect.NewAt(field.Type(), field.Addr().UnsafePointer()).Elem()
}

// difference returns the path of the first part of old that is otherwise in now, or "".
func difference(path string, old, now reflect.Value) string {
	// What the old client kept as raw JSON, the new one may well have a variant for.
	isUnknownVariant := old.Kind() == reflect.Struct && old.FieldByName("Raw").IsValid() &&
		old.FieldByName("Raw").Type() == reflect.TypeFor[json.RawMessage]() && !old.FieldByName("Raw").IsNil()
	switch kind := old.Kind(); {
	case isUnknownVariant:
	case old.Type() == now.Type():
		if !reflect.DeepEqual(old.Interface(), now.Interface()) {
			return path
		}
	case kind == reflect.Pointer && old.IsNil() != now.IsNil(),
		kind == reflect.Slice && old.Len() != now.Len(),
		kind == reflect.Map && old.Len() != now.Len():
		return path
	case kind == reflect.Pointer && !old.IsNil():
		return difference(path, old.Elem(), now.Elem())
	case kind == reflect.Slice, kind == reflect.Map:
		for key, value := range old.Seq2() {
			other := entry(now, key)
			if !other.IsValid() {
				return path
			}
			if found := difference(fmt.Sprintf("%s[%v]", path, key), value, other); found != "" {
				return found
			}
		}
	case kind == reflect.Struct:
		for field, value := range old.Fields() {
			if found := difference(path+"."+field.Name, value, now.FieldByName(field.Name)); found != "" {
				return found
			}
		}
	case kind != reflect.Pointer && !old.Convert(now.Type()).Equal(now):
		return path
	}
	return ""
}

func entry(collection, key reflect.Value) reflect.Value {
	if collection.Kind() == reflect.Map {
		return collection.MapIndex(key)
	}
	return collection.Index(int(key.Int()))
}
