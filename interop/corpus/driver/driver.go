// Package driver passes JSON values through generated clients. The corpus tests
// link it with hundreds of them into one program, which finds their tools by reflection.
package driver

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log"
	"os"
	"reflect"
	"slices"

	"github.com/mcpgen/mcpgen/runtime"
	"github.com/mcpgen/mcpgen/runtime/codec"
)

// A Trip is a value to pass through the Params or the Output of one method.
type Trip struct {
	Package, Method string
	// Selector is set for the method of an operation, which must add that member of Value itself.
	Selector string
	Output   bool
	Value    json.RawMessage
}

// An Outcome is what came back from a [Trip].
type Outcome struct {
	// Codec is the value as the runtime encodes it, and Plain as encoding/json does.
	Codec, Plain json.RawMessage
	// Masked is Codec with [Mask] for each part that the Go value held without a type.
	Masked json.RawMessage
	Error  string
}

// A Report is the program's output.
type Report struct {
	// Tools holds, by package, the names that its methods send, in order.
	Tools    map[string][]string
	Outcomes []Outcome
}

// Clients holds a [Client] for each package name.
type Clients map[string]func(runtime.Caller) any

// Client adapts a generated package's New.
func Client[C any](newClient func(runtime.Caller) C) func(runtime.Caller) any {
	return func(caller runtime.Caller) any { return newClient(caller) }
}

// Main makes the trips in the JSON file that the first argument names, and prints a [Report].
func Main(packages Clients) {
	var trips []Trip
	data, err := os.ReadFile(os.Args[1])
	if err := errors.Join(err, json.Unmarshal(data, &trips)); err != nil {
		log.Fatal(err)
	}
	report := Report{Tools: map[string][]string{}}
	clients := map[string]*client{}
	for name, newClient := range packages {
		clients[name] = discover(newClient)
		report.Tools[name] = slices.Sorted(slices.Values(clients[name].names))
	}
	for _, trip := range trips {
		outcome, err := clients[trip.Package].make(trip)
		if err != nil {
			outcome = Outcome{Error: err.Error()}
		}
		report.Outcomes = append(report.Outcomes, outcome)
	}
	if err := json.NewEncoder(os.Stdout).Encode(report); err != nil {
		log.Fatal(err)
	}
}

// A client is a generated client and the Caller beneath it.
type client struct {
	runtime.Caller
	names []string
	value reflect.Value

	reply  json.RawMessage
	called string
	sent   any
}

func (c *client) CallTool(
	_ context.Context, name string, args any, _ ...runtime.CallOption,
) (*runtime.ToolResult, error) {
	c.called, c.sent = name, args
	return &runtime.ToolResult{Structured: c.reply}, nil
}

// discover calls each method that has a tool's signature, to learn which tool it calls.
func discover(newClient func(runtime.Caller) any) *client {
	c := &client{}
	c.value = reflect.ValueOf(newClient(c))
	for _, method := range c.value.Methods() {
		t := method.Type()
		if t.NumIn() != 3 || t.NumOut() != 2 || t.In(2) != reflect.TypeFor[[]runtime.CallOption]() {
			continue
		}
		c.called = ""
		call(method, reflect.Zero(t.In(1)))
		// An operation's method sends its tool's parameters, and not its own.
		if reflect.TypeOf(c.sent) == t.In(1) {
			c.names = append(c.names, c.called)
		}
	}
	return c
}

func call(method, params reflect.Value) []reflect.Value {
	return method.Call([]reflect.Value{reflect.ValueOf(context.Background()), params})
}

func (c *client) make(trip Trip) (outcome Outcome, err error) {
	defer func() {
		if r := recover(); r != nil {
			err = fmt.Errorf("panic: %v", r)
		}
	}()
	method := c.value.MethodByName(trip.Method)
	if !method.IsValid() {
		return outcome, errors.New("no method calls this tool")
	}
	params := reflect.New(method.Type().In(1))
	if trip.Output {
		c.reply = trip.Value
		results := call(method, params.Elem())
		if err, failed := reflect.TypeAssert[error](results[1]); failed {
			return outcome, err
		}
		output := results[0].Elem().FieldByName("Output")
		if !output.IsValid() {
			return outcome, errors.New("the result has no Output")
		}
		return encode(output.Interface(), output)
	}
	arguments, err := without(trip.Value, trip.Selector)
	if err != nil {
		return outcome, err
	}
	if err := json.Unmarshal(arguments, params.Interface()); err != nil {
		return outcome, err
	}
	c.reply = nil
	call(method, params.Elem())
	held := reflect.New(reflect.TypeOf(c.sent)).Elem()
	held.Set(reflect.ValueOf(c.sent))
	return encode(c.sent, held)
}

// without returns an object that lacks one member, or as it is if member is empty.
func without(object json.RawMessage, member string) (json.RawMessage, error) {
	if member == "" {
		return object, nil
	}
	var members map[string]json.RawMessage
	if err := json.Unmarshal(object, &members); err != nil {
		return nil, err
	}
	delete(members, member)
	return json.Marshal(members)
}

// encode encodes v, and then masks and encodes held, which is the same value in settable form.
func encode(v any, held reflect.Value) (outcome Outcome, err error) {
	var errs [3]error
	outcome.Codec, errs[0] = codec.Append(nil, v)
	outcome.Plain, errs[1] = json.Marshal(held.Interface())
	mask(held)
	outcome.Masked, errs[2] = codec.Append(nil, held.Interface())
	if errs[0] == nil && !json.Valid(outcome.Codec) {
		errs[0] = fmt.Errorf("encoded as invalid JSON: %s", outcome.Codec)
	}
	return outcome, errors.Join(errs[:]...)
}
