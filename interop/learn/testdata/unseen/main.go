// Unseen calls every typed method of the forge's client with fixed arguments, and prints how much
// of each reply reached a field. Its arguments are an owner, a repository and the server's command.
package main

import (
	"context"
	"encoding/json"
	"errors"
	"log"
	"os"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/mcpgen/mcpgen/runtime"

	"scratch/forge"
)

type report struct {
	Tools, Replies, Values, InFields int
	Errors                           []string
}

func main() {
	owner, repo := os.Args[1], os.Args[2]
	c, err := forge.Connect(context.Background(), runtime.Stdio(os.Args[3:]))
	if err != nil {
		log.Fatal(err)
	}
	defer c.Close()

	var r report
	client := reflect.ValueOf(c)
	for i := range client.NumMethod() {
		method := client.Method(i)
		if method.Type().NumIn() != 3 || method.Type().NumOut() != 2 || method.Type().Out(0).Kind() != reflect.Pointer {
			continue
		}
		if _, isTyped := method.Type().Out(0).Elem().FieldByName("Output"); !isTyped {
			continue
		}
		before := r.Replies
		var tried []string
		for _, values := range arguments(owner, repo) {
			params := reflect.New(method.Type().In(1)).Elem()
			if text := fill(params, values); !slices.Contains(tried, text) {
				tried = append(tried, text)
				r.call(client.Type().Method(i).Name, method, params)
			}
		}
		r.Tools += min(1, r.Replies-before)
	}
	if err := json.NewEncoder(os.Stdout).Encode(r); err != nil {
		log.Fatal(err)
	}
}

// arguments covers the four kinds of issue, the pull request, and a repository that learn was not given.
func arguments(owner, repo string) []map[string]any {
	var all []map[string]any
	for i, index := range []int{1, 2, 3, 4, 61, 1} {
		values := map[string]any{
			"owner": owner, "repo": repo, "org": owner + "-org", "username": owner, "user": owner, "collaborator": owner,
			"index": index, "id": []int{1, 2, 60, 65}[i%4], "sha": "main", "ref": "main", "branch": "fix", "base": "main", "head": "fix",
			"tag": "v1.0.0", "filepath": "README.md", "pageName": "Home", "q": "parts",
			"name": []string{"Go", "MIT", "Advanced", "main"}[i%4], "page": 1 + i%2,
			"state": []string{"all", "closed"}[i/2%2],
		}
		if i == 5 {
			values["owner"], values["repo"], values["page"] = owner+"-org", "site", 1
		}
		all = append(all, values)
	}
	return all
}

// fill sets the fields for which there is a value of the right type, and returns the params as JSON.
func fill(params reflect.Value, values map[string]any) string {
	for field, value := range params.Fields() {
		name, options, _ := strings.Cut(field.Tag.Get("json"), ",")
		if given, has := values[name]; has && (options == "" || name == "page" || name == "state") {
			text, _ := json.Marshal(given)
			if json.Unmarshal(text, value.Addr().Interface()) != nil {
				_ = json.Unmarshal([]byte(strconv.Quote(string(text))), value.Addr().Interface()) // some ids are strings
			}
		}
	}
	text, _ := json.Marshal(params.Interface())
	return string(text)
}

func (r *report) call(name string, method, params reflect.Value) {
	results := method.Call([]reflect.Value{reflect.ValueOf(context.Background()), params})
	err, _ := results[1].Interface().(error)
	if _, refused := errors.AsType[*runtime.ToolError](err); refused {
		return
	}
	// Gitea sends no body for the id of a comment that is an event, and an error is then right.
	_, undecoded := errors.AsType[*runtime.DecodeError](err)
	if undecoded && results[0].Interface().(interface{ Text() string }).Text() == "" {
		return
	}
	if err != nil {
		r.Errors = append(r.Errors, name+": "+err.Error())
		return
	}
	var sent any
	if err := results[0].Interface().(interface{ Decode(any) error }).Decode(&sent); err != nil {
		r.Errors = append(r.Errors, name+": "+err.Error())
		return
	}
	r.Replies++
	r.count(sent, results[0].Elem().FieldByName("Output").Type())
}

// count counts the strings, numbers and booleans in value, and those for which t has a typed field.
// What lies under a map or an any is not in a field.
func (r *report) count(value any, t reflect.Type) {
	for t != nil && t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	switch value := value.(type) {
	case nil:
	case []any:
		var item reflect.Type
		if t != nil && t.Kind() == reflect.Slice {
			item = t.Elem()
		}
		for _, each := range value {
			r.count(each, item)
		}
	case map[string]any:
		for name, member := range value {
			r.count(member, fieldType(t, name))
		}
	default:
		r.Values++
		if t != nil && t.Kind() != reflect.Interface {
			r.InFields++
		}
	}
}

func fieldType(t reflect.Type, member string) reflect.Type {
	if t == nil || t.Kind() != reflect.Struct {
		return nil
	}
	for field := range t.Fields() {
		if name, _, _ := strings.Cut(field.Tag.Get("json"), ","); name == member {
			return field.Type
		}
	}
	return nil
}
