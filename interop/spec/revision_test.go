package spec_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/mcpgen/mcpgen/interop/internal/referee"
	"github.com/mcpgen/mcpgen/runtime"
)

const stateless = "2026-07-28"

// A revision is one published schema. Its unions accept nearly any object as a
// Result, so each message is checked against the one definition meant for it.
type revision struct {
	version     string
	definitions map[string]definition
	compile     func(name string) (*jsonschema.Schema, error)
	// methods gives the definition of each method that a client may send.
	methods  map[string]string
	reported map[string]bool
}

type definition struct {
	Ref        string `json:"$ref"`
	AnyOf      []definition
	Properties struct{ Method struct{ Const string } }
}

func loadRevisions(t *testing.T) map[string]*revision {
	revisions := map[string]*revision{}
	for _, version := range runtime.ProtocolVersions() {
		file := referee.Shared(t, "spec", version+".schema.json")
		data, err := os.ReadFile(file)
		referee.Check(t, err)
		var root struct {
			Definitions map[string]definition
			Defs        map[string]definition `json:"$defs"`
		}
		referee.Check(t, json.Unmarshal(data, &root))

		r := &revision{version: version, definitions: root.Defs, methods: map[string]string{}, reported: map[string]bool{}}
		section := "$defs"
		if root.Defs == nil {
			r.definitions, section = root.Definitions, "definitions"
		}
		compiler := jsonschema.NewCompiler()
		r.compile = func(name string) (*jsonschema.Schema, error) {
			return compiler.Compile(file + "#/" + section + "/" + name)
		}
		r.addMethods("ClientRequest")
		r.addMethods("ClientNotification")
		revisions[version] = r
	}
	return revisions
}

func (r *revision) addMethods(name string) {
	d := r.definitions[name]
	if method := d.Properties.Method.Const; method != "" {
		r.methods[method] = name
	}
	for _, variant := range d.AnyOf {
		r.addMethods(path.Base(variant.Ref))
	}
}

func (r *revision) validate(name string, value any) error {
	schema, err := r.compile(name)
	if err != nil {
		return err
	}
	return schema.Validate(value)
}

// check validates a message, and names its kind: a method, or a result's definition.
func (r *revision) check(text string) (kind string, err error) {
	value, err := jsonschema.UnmarshalJSON(strings.NewReader(text))
	if err != nil {
		return "not JSON", err
	}
	message, _ := value.(map[string]any)
	method, _ := message["method"].(string)
	if method != "" {
		kind, err = method, r.checkCall(method, message)
	} else {
		kind, err = r.checkResponse(message)
	}
	return kind, errors.Join(err, r.validate("JSONRPCMessage", value), checkNames(json.NewDecoder(strings.NewReader(text))))
}

func (r *revision) checkCall(method string, message map[string]any) error {
	if _, hasID := message["id"]; hasID == strings.HasPrefix(method, "notifications/") {
		return errors.New("requests have an id, and notifications none")
	}
	if name, ok := r.methods[method]; ok {
		return r.validate(name, message)
	}
	if r.version != stateless || method != "tasks/get" && method != "tasks/update" && method != "tasks/cancel" {
		return errors.New("a client has no such method")
	}
	// The tasks extension is not in the schema, but it is made of parts that are.
	params, _ := message["params"].(map[string]any)
	if _, ok := params["taskId"].(string); !ok {
		return errors.New("no taskId")
	}
	if method == "tasks/update" {
		if err := r.validate("InputResponses", params["inputResponses"]); err != nil {
			return err
		}
	}
	return r.validate("RequestParams", params)
}

func (r *revision) checkResponse(message map[string]any) (kind string, err error) {
	if r.version == stateless {
		return "response", errors.New("a client sends no responses")
	}
	result, ok := message["result"].(map[string]any)
	if !ok {
		return "error", nil
	}
	for member, name := range map[string]string{
		"roots": "ListRootsResult", "action": "ElicitResult", "role": "CreateMessageResult", "task": "CreateTaskResult", "taskId": "GetTaskResult",
	} {
		if _, ok := result[member]; ok {
			return name, r.validate(name, result)
		}
	}
	if len(result) > 0 {
		return "other result", errors.New("no request has such a result")
	}
	return "EmptyResult", nil
}

// checkNames refuses an object that repeats a name, which a schema cannot see.
func checkNames(tokens *json.Decoder) error {
	tokens.UseNumber()
	open, err := tokens.Token()
	if _, nested := open.(json.Delim); err != nil || !nested {
		return err
	}
	seen := map[json.Token]bool{}
	for tokens.More() {
		if open == json.Delim('{') {
			name, err := tokens.Token()
			if err != nil {
				return err
			}
			if seen[name] {
				return fmt.Errorf("the name %q is repeated", name)
			}
			seen[name] = true
		}
		if err := checkNames(tokens); err != nil {
			return err
		}
	}
	_, err = tokens.Token()
	return err
}
