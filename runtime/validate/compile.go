package validate

import (
	"encoding/json"
	"errors"
	"sync"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/mcpgen/mcpgen/internal/schema"
	"github.com/mcpgen/mcpgen/runtime/codec"
)

// A few nested allOf or anyOf can take exponential time, so work is bounded by
// the size of the value.
const baseSteps, stepsPerByte = 200_000, 50

var errTooCostly = errors.New("its schema's allOf, anyOf and oneOf combine into too many cases")

// compiled is a schema that is ready for use by any number of goroutines.
type compiled struct {
	source json.RawMessage
	idle   sync.Pool // of *evaluator
}

func compile(source json.RawMessage) *compiled {
	c := &compiled{source: source}
	c.idle.New = func() any { return newEvaluator(source) }
	return c
}

// evaluator validates one value at a time, counting its steps.
type evaluator struct {
	schema *jsonschema.Schema
	err    error
	steps  int
}

func newEvaluator(source json.RawMessage) *evaluator {
	doc, err := schema.Parse(source)
	if err != nil {
		return &evaluator{err: err}
	}
	e := &evaluator{}
	const address = "mcpgen:///schema"
	compiler := jsonschema.NewCompiler()
	compiler.DefaultDraft(jsonschema.Draft2020)
	compiler.UseLoader(jsonschema.SchemeURLLoader{}) // the default reads files
	compiler.AssertVocabs()
	compiler.RegisterVocabulary(&jsonschema.Vocabulary{
		URL:     "mcpgen:///steps",
		Compile: func(*jsonschema.CompilerContext, map[string]any) (jsonschema.SchemaExt, error) { return e, nil },
	})
	if err := compiler.AddResource(address, doc.JSON()); err != nil {
		return &evaluator{err: err}
	}
	e.schema, e.err = compiler.Compile(address)
	return e
}

// Validate runs for every subschema applied. The library offers no way to stop
// but a panic, which run recovers.
func (e *evaluator) Validate(*jsonschema.ValidatorContext, any) {
	e.steps--
	if e.steps < 0 {
		panic(errTooCostly)
	}
}

func (e *evaluator) run(value any, steps int) (err error) {
	if e.err != nil {
		return e.err
	}
	e.steps = steps
	defer func() {
		if e.steps < 0 {
			err, _ = recover().(error)
		}
	}()
	return e.schema.Validate(value)
}

func (c *compiled) violations(data []byte) ([]Violation, error) {
	var value any
	if err := codec.Unmarshal(data, &value); err != nil {
		return nil, err
	}
	e := c.idle.Get().(*evaluator)
	defer c.idle.Put(e)
	err := e.run(value, baseSteps+stepsPerByte*len(data))
	if mismatch, ok := errors.AsType[*jsonschema.ValidationError](err); ok {
		return violationsOf(mismatch), nil
	}
	return nil, err
}
